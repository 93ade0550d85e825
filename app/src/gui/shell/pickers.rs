//! The target, CPU, features, patterns, function and block.

use egui::{ComboBox, PopupCloseBehavior, RichText, Ui};
use isel_engine::patterns::Family;
use isel_engine::report::view::{demangle, short_name};
use isel_engine::report::{Job, TargetFlags};

use crate::gui::command::Command;
use crate::gui::session::Session;
use crate::gui::theme;
use crate::sets;

const MAX_TITLE: usize = 22;

pub fn show(ui: &mut Ui, session: &mut Session) {
    let job = session.job.clone();
    picker(
        ui,
        "Target",
        &job.as_ref().map_or("Target".into(), |job| job.family().to_string()),
        |ui| families(ui, session, job.as_ref()),
    );
    if let Some(job) = &job {
        picker(ui, "CPU", job.cpu(), |ui| {
            for cpu in job.pattern_set().cpu_names() {
                if choice(ui, cpu == job.cpu(), cpu) {
                    session.choose_cpu(cpu);
                }
            }
        });
        features(ui, session, job);
    }
    let name = session.set_name().unwrap_or_default();
    let set = match sets::Release::split(&name).0 {
        sets::Release::CURRENT if session.exploration.patterns.is_none() => "patterns",
        sets::Release::CURRENT => name.rsplit('/').next().unwrap_or_default(),
        _ => &name,
    };
    let files = job.iter().flat_map(|job| job.pattern_set().source_map().files());
    let is_edited =
        files.map(|(_, file)| file.path()).any(|path| session.exploration.edits.contains_key(path));
    let edited = if is_edited { " (edited)" } else { "" };
    picker(ui, "Pattern set", &format!("{set}{edited}"), |ui| patterns(ui, session, job.as_ref()));
    ui.add_space(8.0);
    functions(ui, session);
    if let (Some(view), Some(shown)) = (session.view.clone(), session.block().cloned()) {
        picker(ui, "Block", &shown.name, |ui| {
            for block in &view.blocks {
                let size = view.cost_of(block.id).map(|cost| cost.size()).unwrap_or_default();
                let button = egui::Button::selectable(block.id == shown.id, &block.name);
                let button = button.right_text(RichText::new(size).small().weak());
                if ui
                    .add(button.wrap_mode(egui::TextWrapMode::Extend))
                    .accessible_name(&block.name)
                    .clicked()
                {
                    session.choose_block(block.id);
                }
            }
        });
    }
}

fn combo(name: &str, title: &str) -> ComboBox<'static> {
    let more = if title.chars().count() > MAX_TITLE { "…" } else { "" };
    ComboBox::from_id_salt(name)
        .selected_text(title.chars().take(MAX_TITLE).chain(more.chars()).collect::<String>())
}

fn picker(ui: &mut Ui, name: &str, title: &str, choices: impl FnOnce(&mut Ui)) {
    combo(name, title)
        .show_ui(ui, choices)
        .response
        .accessible_name(name)
        .on_hover_text(format!("{name}: {title}"));
}

fn choice(ui: &mut Ui, is_chosen: bool, text: &str) -> bool {
    ui.selectable_label(is_chosen, text).clicked()
}

fn families(ui: &mut Ui, session: &mut Session, job: Option<&Job>) {
    for family in Family::ALL {
        if choice(ui, job.is_some_and(|job| job.family() == family), &family.to_string()) {
            session.choose_family(family);
        }
    }
    ui.separator();
    if choice(ui, false, "As the file says") {
        session.exploration.target = TargetFlags::default();
    }
}

fn features(ui: &mut Ui, session: &mut Session, job: &Job) {
    let (all, asked) = (job.pattern_set().optional_features(), job.features());
    if all.is_empty() {
        return;
    }
    let shown: Vec<_> = asked
        .iter()
        .filter(|flag| all.iter().any(|name| flag.get(1..) == Some(name)))
        .cloned()
        .collect();
    let title = if shown.is_empty() { "features".into() } else { shown.join(",") };
    let list = combo("Features", &title)
        .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
        .show_ui(ui, |ui| {
            ui.set_width(400.0);
            ui.label(
                RichText::new(
                    "Each click moves a feature on: from the CPU's default to on, to off, and back.",
                )
                .small()
                .weak(),
            );
            ui.horizontal_wrapped(|ui| {
                for name in &all {
                    let flag = asked.iter().find(|flag| flag.get(1..) == Some(name));
                    let next =
                        flag.map_or(Some(true), |flag| flag.starts_with('+').then_some(false));
                    if choice(ui, flag.is_some(), flag.unwrap_or(name)) {
                        session.choose_feature(name, next);
                    }
                }
            });
        });
    list.response.accessible_name("Features");
}

fn patterns(ui: &mut Ui, session: &mut Session, job: Option<&Job>) {
    for name in sets::bundled_names()
        .into_iter()
        .filter(|name| job.is_none_or(|job| name.starts_with(job.family().name())))
    {
        let response = ui.selectable_label(session.set_name().as_deref() == Some(name), name);
        if response.on_hover_ui(|ui| _ = ui.label(sets::description(name))).clicked() {
            session.choose_patterns(Some(name).filter(|name| name.contains('@')));
        }
    }
    ui.separator();
    for command in [Command::ChoosePatterns, Command::ChooseUpstream] {
        if choice(ui, false, &command.title()) {
            session.send(command);
        }
    }
}

fn functions(ui: &mut Ui, session: &mut Session) {
    let (Some(document), module) = (session.document.clone(), session.module.clone()) else {
        return;
    };
    let shown = session.view.as_ref().map(|view| view.name.clone());
    if document.function_names().next().is_none() {
        return;
    }
    let title = shown.as_deref().map_or("…".into(), |name| match demangle(name) {
        Some(_) => short_name(name),
        None => format!("@{name}"),
    });
    picker(ui, "Function", &title, |ui| {
        for (index, name) in document.function_names().enumerate() {
            let fails = module.as_ref().is_some_and(|module| module.failure(index).is_some());
            let title = demangle(name).unwrap_or_else(|| format!("@{name}"));
            let text = match fails {
                true => RichText::new(format!("{title}  ✗")).color(theme::of(ui).error),
                false => title.into(),
            };
            if ui.selectable_label(shown.as_deref() == Some(name), text).clicked() {
                session.send(Command::ChooseFunction(name.to_owned()));
            }
        }
    });
}
