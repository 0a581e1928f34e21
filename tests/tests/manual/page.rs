//! The project's Markdown pages.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The files with an extension that lie directly in a folder.
pub(crate) fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect()
}

/// A fenced block of code.
pub(crate) struct Block {
    pub(crate) language: String,
    pub(crate) text: String,
}

#[derive(Default)]
pub(crate) struct Page {
    pub(crate) path: PathBuf,
    pub(crate) links: Vec<String>,
    /// Each heading, as a link spells it after `#`.
    pub(crate) anchors: Vec<String>,
    /// Each fenced block of JSON.
    pub(crate) examples: Vec<String>,
    /// Each piece of inline code.
    pub(crate) spans: Vec<String>,
    /// The blocks that come before the first table and the first section.
    pub(crate) opening: Vec<Block>,
    /// Whether a paragraph comes before the first of those.
    pub(crate) has_introduction: bool,
}

impl Page {
    /// Those in docs/, at the top of the project and at the top of each crate.
    pub(crate) fn all() -> Vec<Self> {
        let crates = fs::read_dir(root().join("crates")).unwrap().map(|entry| entry.unwrap().path());
        let folders = crates.filter(|path| path.is_dir()).chain([root().join("docs"), root().to_owned()]);
        folders.flat_map(|folder| files(&folder, "md")).map(Self::read).collect()
    }

    pub(crate) fn read(path: PathBuf) -> Self {
        let markdown = fs::read_to_string(&path).unwrap();
        Self::parse(path, &markdown)
    }

    pub(crate) fn parse(path: PathBuf, markdown: &str) -> Self {
        let mut page = Self { path, ..Self::default() };
        let mut text = String::new();
        let mut language = String::new();
        let mut is_opening = true;
        for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Paragraph) if is_opening && page.opening.is_empty() => page.has_introduction = true,
                Event::Start(Tag::Table(_)) => is_opening = false,
                Event::Start(Tag::Heading { level, .. }) => {
                    is_opening &= level == HeadingLevel::H1;
                    text.clear();
                }
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                Event::Start(Tag::CodeBlock(kind)) => {
                    language = match kind {
                        CodeBlockKind::Fenced(language) => language.into_string(),
                        CodeBlockKind::Indented => String::new(),
                    };
                    text.clear();
                }
                Event::End(TagEnd::CodeBlock) => {
                    if language.starts_with("json") {
                        page.examples.push(text.clone());
                    }
                    if is_opening {
                        page.opening.push(Block { language: language.clone(), text: text.clone() });
                    }
                }
                Event::Text(piece) => text += &piece,
                Event::Code(piece) => {
                    text += &piece;
                    page.spans.push(piece.into_string());
                }
                _ => {}
            }
        }
        page
    }
}

fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(' ', "-").replace(|it: char| !(it.is_alphanumeric() || "-_".contains(it)), "")
}
