//! The window.
//!
//! Each tab has a [`session::Session`]: what the user has typed and chosen, the last result, and
//! the one selection that all panes share. Panes and views read and change only that. Anything
//! else that they want done they send as a [`command::Command`], as menus and shortcuts do.

mod canvas;
mod command;
mod highlight;
mod lesson;
mod panes;
mod session;
mod shell;
mod task;
#[cfg(test)]
mod tests;
mod theme;
mod views;
mod widgets;

use std::path::PathBuf;

const TITLE: &str = "Isel Explorer";
const APP_ID: &str = "isel-explorer";

/// Opens the window and returns once it is closed. The error says why there is no window.
pub fn run(files: Vec<PathBuf>) -> Result<(), String> {
    let viewport = egui::ViewportBuilder::default()
        .with_title(TITLE)
        .with_app_id(APP_ID)
        .with_inner_size([1360.0, 860.0])
        .with_min_inner_size([720.0, 480.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let create = |creation: &eframe::CreationContext| {
        let app = shell::App::new(creation, &files, eframe::storage_dir(APP_ID).as_deref());
        Ok(Box::new(app) as Box<dyn eframe::App>)
    };
    eframe::run_native(APP_ID, options, Box::new(create)).map_err(|error| match error {
        eframe::Error::WinitEventLoop(_) => "there is no display to open the window on".to_owned(),
        error => format!("cannot open the window: {error}"),
    })
}
