//! One stream of tokens from many files: `include` and the preprocessor.

use std::io::ErrorKind;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{Directive, Keyword, Lexer, Token};
use crate::source::{FileId, SourceMap, SourceProvider, Span};
use crate::tablegen::Options;
use crate::tablegen::eval::{Evaluator, Fallible, fail, locate};
use crate::tablegen::limits::{MAX_FILE_BYTES, MAX_INCLUDE_DEPTH, MAX_INCLUDES};

struct OpenFile {
    lexer: Lexer,
    /// The `#ifdef`s that are open, and whether each has had its `#else`.
    conditions: Vec<(Span, bool)>,
}

pub(super) struct Input<'a> {
    pub sources: &'a mut SourceMap,
    provider: &'a dyn SourceProvider,
    include_dirs: &'a [String],
    macros: FxHashSet<String>,
    read: FxHashMap<String, FileId>,
    /// The roots that have been read to their end. A later one may include them to no effect.
    finished: Vec<FileId>,
    open: Vec<OpenFile>,
    entered: usize,
    /// Whether single statements are read again. To them a directive or an include ends the text.
    is_partial: bool,
}

impl<'a> Input<'a> {
    pub fn new(
        provider: &'a dyn SourceProvider,
        options: &'a Options<'a>,
        sources: &'a mut SourceMap,
    ) -> Self {
        Self {
            sources,
            provider,
            include_dirs: &options.include_dirs,
            macros: options.defines.iter().cloned().collect(),
            read: FxHashMap::default(),
            finished: Vec::new(),
            open: Vec::new(),
            entered: 0,
            is_partial: false,
        }
    }

    /// Starts on a root file, and gives the place where it begins.
    pub fn start(&mut self, path: &str, eval: &mut Evaluator<'_>) -> Fallible<Span> {
        let Some(file) = self.read(path)? else {
            return fail(None, format!("cannot read `{path}`: there is no such file"));
        };
        self.finished.extend(self.open.drain(..).map(|root| root.lexer.file));
        self.enter(file, eval)?;
        Ok(Span::new(file, 0..0))
    }

    /// Goes to a place in a file that has been read before.
    pub fn resume(&mut self, file: FileId, offset: u32) {
        let lexer = Lexer::resuming(file, self.sources.file(file).text().clone(), offset as usize);
        (self.open, self.is_partial) = (vec![OpenFile { lexer, conditions: Vec::new() }], true);
    }

    #[inline(always)]
    pub fn next(&mut self, eval: &mut Evaluator<'_>) -> Fallible<(Token, Span)> {
        loop {
            let (token, span) = self.file().lexer.next(&mut eval.store.terms)?;
            match token {
                Token::Directive(_) | Token::Keyword(Keyword::Include) if self.is_partial => {
                    return Ok((Token::End, span));
                }
                Token::Directive(directive) => self.preprocess(directive, span)?,
                Token::Keyword(Keyword::Include) => self.include(eval)?,
                Token::End => {
                    if let Some(&(opening, _)) = self.file().conditions.last() {
                        return fail(opening, "this condition has no `#endif`");
                    }
                    if self.open.len() == 1 {
                        return Ok((token, span));
                    }
                    self.open.pop();
                    let outer = self.file().lexer.file;
                    self.sources.file(outer).path().clone_into(&mut eval.path);
                }
                _ => return Ok((token, span)),
            }
        }
    }

    pub fn is_before_equals(&mut self) -> bool {
        self.file().lexer.is_before_equals()
    }

    fn file(&mut self) -> &mut OpenFile {
        self.open.last_mut().expect("the root file stays open")
    }

    fn read(&mut self, path: &str) -> Fallible<Option<FileId>> {
        if let Some(&file) = self.read.get(path) {
            return Ok(Some(file));
        }
        let text = match self.provider.read(path) {
            Ok(text) => text,
            Err(why) if matches!(why.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            Err(why) => return fail(None, format!("cannot read `{path}`: {why}")),
        };
        if text.len() > MAX_FILE_BYTES {
            return fail(None, format!("`{path}` passes the limit of {} MB", MAX_FILE_BYTES >> 20));
        }
        let file = self.sources.add(path, &text);
        self.read.insert(path.to_owned(), file);
        Ok(Some(file))
    }

    fn enter(&mut self, file: FileId, eval: &mut Evaluator<'_>) -> Fallible<()> {
        self.entered += 1;
        if self.open.len() == MAX_INCLUDE_DEPTH {
            let message = format!("includes pass the limit of {MAX_INCLUDE_DEPTH} levels");
            return fail(None, message + "; does a file include itself?");
        }
        if self.entered > MAX_INCLUDES {
            return fail(None, format!("includes pass the limit of {MAX_INCLUDES} files"));
        }
        let source = self.sources.file(file);
        let lexer = Lexer::new(file, source.text().clone());
        self.open.push(OpenFile { lexer, conditions: Vec::new() });
        source.path().clone_into(&mut eval.path);
        eval.spend(source.text().len())?;
        eval.poll()
    }

    fn include(&mut self, eval: &mut Evaluator<'_>) -> Fallible<()> {
        let (token, span) = self.file().lexer.next(&mut eval.store.terms)?;
        let Token::Str(name) = token else {
            return fail(span, "expected a file name in quotes after `include`");
        };
        let name = eval.store.terms.text(name).to_owned();
        let includer = self.sources.file(span.file).path();
        let own_folder = includer.rfind(['/', '\\']).map_or("", |end| &includer[..end.max(1)]);
        let mut folders = self.include_dirs.to_vec();
        for folder in [own_folder, ""] {
            if !folders.iter().any(|known| known == folder) {
                folders.push(folder.to_owned());
            }
        }
        for folder in &folders {
            if let Some(file) = self.read(&join(folder, &name)).map_err(|e| locate(e, span))? {
                if self.finished.contains(&file) {
                    return Ok(());
                }
                return self.enter(file, eval).map_err(|error| locate(error, span));
            }
        }
        let shown = |folder: &String| if folder.is_empty() { ".".into() } else { folder.clone() };
        let searched = folders.iter().map(shown).collect::<Vec<_>>().join(", ");
        fail(span, format!("cannot find the include `{name}`; looked in {searched}"))
    }

    fn preprocess(&mut self, directive: Directive, span: Span) -> Fallible<()> {
        let skip = match directive {
            Directive::Define => {
                let name = self.file().lexer.macro_name()?;
                self.macros.insert(name);
                false
            }
            Directive::Ifdef | Directive::Ifndef => {
                let name = self.file().lexer.macro_name()?;
                self.file().conditions.push((span, false));
                self.macros.contains(&name) != (directive == Directive::Ifdef)
            }
            Directive::Else | Directive::Endif => {
                self.file().close_branch(directive, span)?;
                directive == Directive::Else
            }
        };
        let file = self.file();
        file.lexer.end_directive()?;
        if skip { file.skip_branch() } else { Ok(()) }
    }
}

impl OpenFile {
    fn close_branch(&mut self, directive: Directive, span: Span) -> Fallible<()> {
        match (self.conditions.pop(), directive) {
            (None, _) => return fail(span, "no `#ifdef` or `#ifndef` is open here"),
            (Some((_, true)), Directive::Else) => return fail(span, "a second `#else`"),
            (Some((opening, _)), Directive::Else) => self.conditions.push((opening, true)),
            _ => {}
        }
        Ok(())
    }

    /// Skips to just after the `#else` or `#endif` of the innermost condition.
    fn skip_branch(&mut self) -> Fallible<()> {
        let depth = self.conditions.len();
        while let Some((directive, span)) = self.lexer.next_directive()? {
            match directive {
                Directive::Define => {}
                Directive::Ifdef | Directive::Ifndef => self.conditions.push((span, false)),
                Directive::Else | Directive::Endif => {
                    let is_ours = self.conditions.len() == depth;
                    self.close_branch(directive, span)?;
                    if is_ours {
                        return self.lexer.end_directive();
                    }
                }
            }
        }
        Ok(())
    }
}

/// `name` within `folder`, without `.` and `..`, which a bundle or a git revision cannot follow.
fn join(folder: &str, name: &str) -> String {
    let is_whole = folder.is_empty() || std::path::Path::new(name).has_root();
    let path = if is_whole { name.to_owned() } else { format!("{folder}/{name}") };
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/') {
        match part {
            "." => {}
            "" if parts.iter().any(|part| !part.is_empty()) => {}
            ".." if parts.last().is_some_and(|last| !matches!(*last, "" | "..")) => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
