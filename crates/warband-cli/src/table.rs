//! Tables for a terminal.

/// The widest that a column is padded to, in characters.
const WIDEST: usize = 80;

/// A blank line, a heading, and the rows indented under it. The first column is aligned left and the others right.
/// With no rows it is empty.
pub(crate) fn table(head: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut lines = vec![head.iter().map(|cell| plain(cell)).collect::<Vec<_>>()];
    for row in rows {
        let indent = |(column, cell): (usize, &String)| if column == 0 { "  " } else { "" }.to_owned() + &plain(cell);
        lines.push(row.iter().enumerate().map(indent).collect());
    }
    if lines.len() == 1 {
        return String::new();
    }
    let width =
        |column| lines.iter().filter_map(|line| line.get(column)).map(|cell: &String| cell.chars().count()).max();
    let widths: Vec<_> = (0..).map_while(width).map(|width| width.min(WIDEST)).collect();
    let pad = |(column, (cell, &width)): (usize, (&String, &usize))| match column {
        0 => format!("{cell:width$}"),
        _ => format!("  {cell:>width$}"),
    };
    let line = |cells: &Vec<String>| cells.iter().zip(&widths).enumerate().map(pad).collect::<String>();
    lines.iter().fold("\n".to_owned(), |text, cells| text + line(cells).trim_end() + "\n")
}

/// A user's text, with nothing in it that a terminal would obey.
pub(crate) fn plain(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// A count with commas between its thousands.
pub(crate) fn grouped(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// A count and its noun, as in `2 runs`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}
