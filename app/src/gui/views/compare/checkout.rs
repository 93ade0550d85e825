//! Choosing a target and two revisions of a git checkout of LLVM.

use std::path::Path;

use egui::{ComboBox, PopupCloseBehavior, Ui};

use crate::gui::theme;
use crate::gui::widgets;
use crate::sets::{Checkout, NamedRevision, Target};

const WORK_TREE: &str = "the work tree";
/// A checkout of LLVM has hundreds of tags. Searching finds the others.
const MAX_LISTED: usize = 60;

pub struct CheckoutPicker {
    checkout: Checkout,
    targets: Vec<Target>,
    revisions: Vec<NamedRevision>,
    target: Target,
    base: String,
    /// `None` for the work tree.
    head: Option<String>,
    query: String,
    error: Option<String>,
}

impl CheckoutPicker {
    /// Starts on the first target that the work tree changes. The error is a message.
    pub fn open(folder: &Path) -> Result<Self, String> {
        let checkout = Checkout::find(folder)?;
        let targets = checkout.targets();
        let changed = checkout.first_changed_target(&checkout.range(None)?);
        let target = changed.or(targets.first().copied());
        Ok(Self {
            target: target.ok_or("this checkout has none of NVPTX, AMDGPU and R600")?,
            targets,
            revisions: checkout.revisions()?,
            base: checkout.main_branch().to_owned(),
            head: None,
            query: String::new(),
            error: None,
            checkout,
        })
    }

    /// The SET arguments for what is chosen.
    pub fn set_names(&mut self) -> Option<[String; 2]> {
        let head = self.head.as_ref().map_or(String::new(), |head| format!("...{head}"));
        let range = self.checkout.range(Some(&format!("{}{head}", self.base)));
        self.error = range.as_ref().err().cloned();
        Some(self.checkout.set_names(self.target, &range.ok()?))
    }

    /// Returns whether the choice has changed.
    pub fn show(&mut self, ui: &mut Ui) -> bool {
        let before = (self.target, self.base.clone(), self.head.clone());
        ui.weak("Target");
        let targets = ComboBox::from_id_salt("target").selected_text(self.target.name);
        let targets = targets.show_ui(ui, |ui| {
            for &target in &self.targets {
                ui.selectable_value(&mut self.target, target, target.name);
            }
        });
        targets.response.accessible_name("Target of the checkout");
        if let Some(Some(base)) = self.revision_list(ui, "Base", &before.1, false) {
            self.base = base;
        }
        let head = before.2.as_deref().unwrap_or(WORK_TREE);
        if let Some(head) = self.revision_list(ui, "Head", head, true) {
            self.head = head;
        }
        match &self.error {
            Some(error) => ui.colored_label(theme::of(ui).error, error),
            None => ui.weak("From where the two part, as in a pull request."),
        };
        before != (self.target, self.base.clone(), self.head.clone())
    }

    /// What was picked, if anything: a revision, or `None` for the work tree.
    fn revision_list(
        &mut self,
        ui: &mut Ui,
        label: &str,
        current: &str,
        offers_work_tree: bool,
    ) -> Option<Option<String>> {
        ui.weak(label);
        let list = ComboBox::from_id_salt(label).selected_text(current).width(180.0).height(420.0);
        let list = list.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show_ui(ui, |ui| {
            widgets::field(ui, &mut self.query, "Search branches, tags and commits", 420.0);
            let query = self.query.trim().to_lowercase();
            let has = |text: &str| text.to_lowercase().contains(&query);
            let mut picked = None;
            if offers_work_tree && ui.selectable_label(current == WORK_TREE, WORK_TREE).clicked() {
                picked = Some(None);
            }
            for alike in self.revisions.chunk_by(|a, b| a.kind == b.kind) {
                let found = alike.iter().filter(|it| has(&it.name) || has(&it.subject));
                for (index, it) in found.take(MAX_LISTED).enumerate() {
                    if index == 0 {
                        ui.weak(it.kind);
                    }
                    let text = format!("{}  {:.60}", it.name, it.subject);
                    if ui.selectable_label(current == it.name, text).clicked() {
                        picked = Some(Some(it.name.clone()));
                    }
                }
            }
            if picked.is_some() {
                self.query.clear();
                ui.close();
            }
            picked
        });
        list.response.accessible_name(format!("{label} revision"));
        list.inner.flatten()
    }
}
