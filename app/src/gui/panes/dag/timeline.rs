//! The controls that move through a block's history: by phase, and by single step.

use egui::text::LayoutJob;
use egui::{Button, ComboBox, FontId, Label, Slider, TextFormat, Ui};
use isel_engine::report::view::{BlockView, FunctionView, Milestone};

use crate::gui::command::Command;
use crate::gui::session::{Moment, Session};
use crate::gui::theme;
use crate::gui::widgets;

/// What the strip and the buttons beside it need.
const STRIP_WIDTH: f32 = 450.0;

/// A strip, or in a narrow pane a list that drops down.
pub fn phases(ui: &mut Ui, session: &mut Session, block: &BlockView) {
    if ui.available_width() >= STRIP_WIDTH {
        return phase_strip(ui, session, block);
    }
    let list = ComboBox::from_id_salt("phase").selected_text(session.milestone().name());
    list.show_ui(ui, |ui| phase_strip(ui, session, block)).response.accessible_name("Phase");
}

/// Each phase with the number of its steps. One that changed nothing is faint.
fn phase_strip(ui: &mut Ui, session: &mut Session, block: &BlockView) {
    let theme = theme::of(ui);
    ui.spacing_mut().item_spacing.x = 2.0;
    for phase in Milestone::ALL {
        let (steps, is_shown) = (block.steps_to(phase), session.milestone() == phase);
        let colour = match (block.has_reached(phase), steps) {
            (false, _) => theme.error,
            _ if is_shown => theme.strong_text,
            (true, 0) => theme.weak_text,
            (true, _) => theme.text,
        };
        let mut job = LayoutJob::simple_singleline(
            phase.name().into(),
            FontId::proportional(theme::BODY_SIZE),
            colour,
        );
        if phase != Milestone::Built && steps > 0 {
            let format = TextFormat::simple(
                FontId::proportional(10.0),
                if is_shown { theme.text } else { theme.weak_text },
            );
            job.append(
                &steps.to_string(),
                4.0,
                TextFormat { valign: egui::Align::Center, ..format },
            );
        }
        let command = Command::GoTo(phase);
        let hint = format!(
            "{}\n{}\nSteps in this phase: {steps}",
            command.hint(ui.ctx()),
            phase.meaning()
        );
        if ui
            .add(Button::selectable(is_shown, job))
            .accessible_name(command.title())
            .on_hover_text(hint)
            .clicked()
        {
            session.send(command);
        }
    }
    ui.spacing_mut().item_spacing.x = 4.0;
}

pub fn stepper(ui: &mut Ui, session: &mut Session, view: &FunctionView, block: &BlockView) {
    let theme = theme::of(ui);
    ui.spacing_mut().item_spacing.x = 4.0;
    ui.spacing_mut().slider_width = (ui.available_width() * 0.14).clamp(50.0, 180.0);
    let mut position = session.position();
    if widgets::command_button(ui, "‹", &Command::PreviousStep, false) {
        session.send(Command::PreviousStep);
    }
    let slider = ui
        .add(Slider::new(&mut position, 1..=block.last_position.max(1)).show_value(false))
        .accessible_name("Step");
    if slider.dragged() || (slider.changed() && position != session.position().max(1)) {
        session.moment = Moment::Step(position);
    }
    if widgets::command_button(ui, "›", &Command::NextStep, false) {
        session.send(Command::NextStep);
    }
    ui.add_space(4.0);
    let size = theme::SMALL_SIZE;
    let mut job = match (session.moment, view.step(block.id, position)) {
        (Moment::Step(_), Some(step)) => {
            let mut job = widgets::prose_job(
                &format!("{position}/{} {}  ", block.last_position, step.activity),
                size,
                theme.weak_text,
            );
            widgets::append_prose(&mut job, &format!("`{}` ", step.name), size, theme.accent);
            widgets::append_prose(
                &mut job,
                &format!("{}  `{}`", step.why, step.effect),
                size,
                theme.text,
            );
            job
        }
        _ if !block.has_reached(session.milestone()) => widgets::prose_job(
            "Compiling stopped here. The Why pane has the reason.",
            size,
            theme.error,
        ),
        _ => widgets::prose_job(session.milestone().meaning(), size, theme.weak_text),
    };
    job.wrap.max_rows = 3;
    job.wrap.max_width = ui.available_width();
    ui.add(Label::new(ui.painter().layout_job(job)));
}
