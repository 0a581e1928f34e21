//! A report as one HTML file, with no script and nothing to fetch.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::chart::{self, Scale};
use super::estimate::Estimate;

const STYLE: &str = include_str!("report.css");

pub(crate) struct ReportPage<'a> {
    pub(crate) subcommand: &'a str,
    pub(crate) title: &'a str,
    pub(crate) description: &'a str,
    /// The sentences that answer the question, with the main one first.
    pub(crate) verdict: &'a [String],
    pub(crate) facts: &'a [String],
    pub(crate) footer: &'a str,
}

impl ReportPage<'_> {
    pub(crate) fn around(&self, sections: Markup) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                    title { (self.title) " · Warband " (self.subcommand) }
                    style { (PreEscaped(STYLE)) }
                }
                body {
                    header {
                        p.kind { "Warband " (self.subcommand) }
                        h1 { (self.title) }
                        div id="verdict" { @for sentence in self.verdict { p { (with_code(sentence)) } } }
                        p.note { (self.description) }
                        ul.facts { @for fact in self.facts { li { (fact) } } }
                    }
                    main { (sections) }
                    footer { (self.footer) }
                }
            }
        };
        page.into_string()
    }
}

/// Sets what is between backticks apart.
fn with_code(sentence: &str) -> Markup {
    html! { @for (index, piece) in sentence.split('`').enumerate() { @if index % 2 == 1 { strong { (piece) } } @else { (piece) } } }
}

/// The head of a table of [`plotted_row`]s.
pub(crate) fn plotted_heading(title: &str, scale: Scale) -> Markup {
    html! { thead { tr { th {} th.number { "runs" } th.number { (title) } th { "95% interval" } th.plot { (chart::ruler(scale)) } } } }
}

pub(crate) fn plotted_row(label: &str, estimate: Option<Estimate>, figures: [String; 2], plot: Markup) -> Markup {
    html! { tr {
        (label_cell(label))
        td.number.muted { (estimate.map_or(0, |estimate| estimate.runs)) }
        (figure_cells(figures, ""))
        td.plot { (plot) }
    } }
}

/// A row's label, which wraps so that a long one leaves room for the rest.
pub(crate) fn label_cell(label: &str) -> Markup {
    html! { th { @if !label.is_empty() { div.label { (label) } } } }
}

pub(crate) fn figure_cells([value, interval]: [String; 2], class: &str) -> Markup {
    html! { td class={ "number value " (class) } { (value) } td.range { (interval) } }
}

/// The colour of a change. It is good or bad only if it is clear and it is known whether more is better.
pub(crate) fn change_class(change: Option<Estimate>, more_is_better: Option<bool>) -> &'static str {
    match (change.filter(Estimate::is_clear), more_is_better) {
        (None, _) => "none",
        (Some(_), None) => "changed",
        (Some(change), Some(more)) if (change.value > 0.0) == more => "better",
        (Some(_), Some(_)) => "worse",
    }
}
