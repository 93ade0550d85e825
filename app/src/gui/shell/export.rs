//! Exports to files and to the clipboard. They are made off the UI thread.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{ColorImage, Context};
use isel_engine::report::scene::{Emphasis, Mark, NodeLook, Scene};
use isel_engine::report::view::{Change, NodeRef};
use isel_engine::report::{ExportOptions, Figure, Format, ListedSource};
use isel_engine::source::Cancel;

use super::{App, Tab};
use crate::export::raster::Raster;
use crate::export::{self, Kind};
use crate::files;
use crate::gui::session::Moment;
use crate::gui::task::Task;
use crate::lesson::Lesson;

const NOTHING: &str = "There is nothing to export until the errors are mended.";

enum Product {
    Text(String),
    Picture(Raster),
}

type Work = Arc<dyn Fn(&Cancel) -> Result<Product, String> + Send + Sync>;

pub struct PendingExport {
    /// Without one, the product goes to the clipboard.
    path: Option<PathBuf>,
    work: Work,
    task: Task<Result<Product, String>>,
}

impl Tab {
    /// What the DAG pane holds, with its selection and marks, however it is scrolled.
    fn figure(&self) -> Option<impl Fn() -> Figure + use<>> {
        let session = &self.session;
        let (view, block) = (session.view.clone()?, session.block()?.id);
        let whole = || view.graph(block, session.position(), None, None).map(Arc::new);
        let graph = self.panes.graph(session).or_else(whole)?;
        let looks = graph.nodes.iter().map(|node| {
            let own = NodeRef::new(block, node.id);
            let is_selected = session.focus.links().is_some_and(|it| it.nodes.contains(&own));
            let mark = match node.change.filter(|_| matches!(session.moment, Moment::Step(_))) {
                _ if view.stuck == Some(own) => Some(Mark::Stuck),
                Some(Change::Rewired) => Some(Mark::Rewired),
                change => change.map(|_| Mark::Added),
            };
            NodeLook::new(if is_selected { Emphasis::Selected } else { Emphasis::None }, mark, None)
        });
        let looks: Vec<_> = looks.collect();
        let mut options = self.export_options(Format::Svg);
        options.block = session.block().map(|block| block.name.clone());
        Some(move || {
            let mut scene = Scene::new(&graph);
            scene.looks = looks.clone();
            view.figure(&scene, &options)
        })
    }

    fn export_options(&self, format: Format) -> ExportOptions {
        let mut options = export::options(&self.session.exploration, format);
        options.phase = Some(self.session.milestone());
        if let Some((named, text)) =
            self.session.named_source.as_ref().zip(self.session.source_text())
        {
            options.source = Some(ListedSource::new(&files::display_path(&named.path), text));
        }
        options.file = self.session.path.as_deref().map(files::display_path);
        options
    }

    /// Listings are of the whole file, DOT is of the function, and a picture of the DAG pane.
    fn export_work(&self, kind: Kind) -> Option<Work> {
        let session = &self.session;
        let view = session.view.as_ref().filter(|_| !session.is_stale)?;
        let format = kind.format();
        if format == Format::Svg {
            let figure = self.figure()?;
            return Some(Arc::new(move |_: &Cancel| match kind {
                Kind::Png => Ok(Product::Picture(Raster::new(&figure()))),
                Kind::Text(_) => Ok(Product::Text(figure().svg())),
            }));
        }
        let job =
            if format == Format::Dot { view.compilation.job() } else { session.job.as_ref()? };
        let (job, options) = (job.clone(), self.export_options(format));
        Some(Arc::new(move |cancel: &Cancel| {
            Ok(Product::Text(Arc::new(job.compile(cancel)).export(&options)))
        }))
    }
}

impl App {
    pub(super) fn start_export(&mut self, kind: Kind, path: Option<PathBuf>) -> Result<(), String> {
        let work = self.tab().export_work(kind).ok_or(NOTHING)?;
        self.export = Some(PendingExport { path, work, task: Task::default() });
        Ok(())
    }

    pub(super) fn start_lesson_export(&mut self, lesson: Lesson, path: PathBuf) {
        let work = Arc::new(move |cancel: &Cancel| lesson.page(cancel).map(Product::Text));
        self.export = Some(PendingExport { path: Some(path), work, task: Task::default() });
    }

    pub(super) fn finish_export(&mut self, ctx: &Context) {
        let Some(PendingExport { path, work, task }) = &mut self.export else { return };
        let outcome = task.poll(ctx, (), || {
            let work = work.clone();
            move |cancel: &Cancel| work(cancel)
        });
        let Some(outcome) = outcome else { return };
        let told = outcome.and_then(|made| deliver(ctx, made?, path.take()));
        self.tell(told);
        self.export = None;
    }
}

fn deliver(ctx: &Context, product: Product, path: Option<PathBuf>) -> Result<String, String> {
    let warning = match &product {
        Product::Picture(raster) => raster.warning().map(|it| format!(" But {it}.")),
        Product::Text(_) => None,
    };
    let warning = warning.unwrap_or_default();
    let Some(path) = path else {
        match product {
            Product::Text(text) => ctx.copy_text(text),
            Product::Picture(Raster { pixels, .. }) => {
                let size = [pixels.width().into(), pixels.height().into()];
                ctx.copy_image(ColorImage::from_rgba_premultiplied(
                    size,
                    pixels.data_as_u8_slice(),
                ));
            }
        }
        return Ok(format!("Copied the picture.{warning}"));
    };
    let bytes = match product {
        Product::Text(text) => text.into_bytes(),
        Product::Picture(raster) => raster.png(),
    };
    files::save(&path, &bytes)?;
    Ok(format!("Exported {}.{warning}", path.display()))
}
