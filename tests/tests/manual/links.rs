use crate::page::Page;

fn resolves(page: &Page, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let path = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
    path.exists() && (anchor.is_empty() || Page::read(path).anchors.iter().any(|it| it == anchor))
}

#[test]
fn every_relative_link_leads_to_a_file_and_a_heading() {
    let pages = Page::all();
    let links = pages.iter().flat_map(|page| page.links.iter().map(move |link| (page, link)));
    let links: Vec<_> = links.filter(|(_, link)| !link.contains("://")).collect();
    let broken = links.iter().filter(|(page, link)| !resolves(page, link));
    let broken: Vec<_> = broken.map(|(page, link)| format!("{}: {link}", page.path.display())).collect();
    assert!(links.len() > 50, "the links were not found");
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}
