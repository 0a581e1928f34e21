//! The chart of tick time against population, for the benchmarks page.

use std::fmt::Write;

/// The plot's edges, in pixels.
const LEFT: f64 = 64.0;
const RIGHT: f64 = 600.0;
const TOP: f64 = 44.0;
const BOTTOM: f64 = 324.0;
const COLOURS: [&str; 2] = ["#b4491f", "#1f67b4"];

/// Draws up to two named series of agents and milliseconds, on logarithmic axes, as SVG.
pub fn scaling_chart(series: &[(&str, Vec<(f64, f64)>)]) -> String {
    let x = |agents: f64| (LEFT + (RIGHT - LEFT) * (agents.log10() - 3.0) / 2.0).round();
    let y = |ms: f64| (BOTTOM - (BOTTOM - TOP) * (ms.log10() + 1.0) / 3.0).round();
    let mut svg = String::new();
    let mut add = |element: String| writeln!(svg, "{element}").expect("a string takes any text");
    let text = |x: f64, y: f64, anchor: &str, colour: &str, text: &str| {
        format!(r#"<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{text}</text>"#)
    };
    let level = |ms: f64, style: &str| format!(r#"<path d="M{LEFT} {}H{RIGHT}" {style}/>"#, y(ms));
    add(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 372" width="720" font-family="sans-serif" font-size="13">"#.into());
    add(r#"<rect width="720" height="372" fill="white"/>"#.into());
    add(text(LEFT, 24.0, "start", "#222", "border-war: the mean tick, engine and game together"));
    for ms in [0.1, 1.0, 10.0, 100.0] {
        add(level(ms, r##"stroke="#ddd""##));
        add(text(LEFT - 8.0, y(ms) + 4.0, "end", "#555", &format!("{ms} ms")));
    }
    add(level(1000.0 / 30.0, r##"stroke="#777" stroke-dasharray="4 4""##));
    add(text(LEFT + 4.0, y(1000.0 / 30.0) - 6.0, "start", "#555", "real time at 30 ticks a second"));
    for &(agents, _) in series.iter().take(1).flat_map(|(_, points)| points) {
        add(text(x(agents), BOTTOM + 18.0, "middle", "#555", &format!("{},000", agents / 1000.0)));
    }
    add(text((LEFT + RIGHT) / 2.0, BOTTOM + 38.0, "middle", "#555", "agents"));
    for ((name, points), colour) in series.iter().zip(COLOURS) {
        let line: Vec<_> = points.iter().map(|&(agents, ms)| format!("{},{}", x(agents), y(ms))).collect();
        add(format!(r#"<polyline points="{}" fill="none" stroke="{colour}" stroke-width="2"/>"#, line.join(" ")));
        for &(agents, ms) in points {
            add(format!(r#"<circle cx="{}" cy="{}" r="3.5" fill="{colour}"/>"#, x(agents), y(ms)));
        }
        if let Some(&(_, ms)) = points.last() {
            add(text(RIGHT + 10.0, y(ms) + 4.0, "start", colour, &format!("{name}: {ms:.0} ms")));
        }
    }
    add("</svg>".into());
    svg
}
