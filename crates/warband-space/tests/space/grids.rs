use warband_core::Vec2;
use warband_space::{Area, Cell, Grid, Landscape, Mobility, Terrain};

use crate::reference::{MapRng, costs_from, restored, seeded_map};

const MAP: &str = "type octile\nheight 2\nwidth 3\nmap\n.@T\nGSW\n";

#[test]
fn a_points_cell_is_its_floor() {
    for n in -40..40 {
        let edge = (n * n * n) as f32 * 0.5;
        for v in [edge.next_down(), edge, edge.next_up()] {
            assert_eq!(Cell::at(Vec2::new(v, -v)), Cell::new(v.floor() as i32, (-v).floor() as i32));
        }
    }
    assert!([f32::NAN, f32::INFINITY, -1e30].iter().all(|&v| Cell::at(Vec2::new(v, 0.0)).x < 0));
}

#[test]
fn maps_as_editors_save_them_read_like_clean_ones() {
    let variants = [
        MAP.to_owned(),
        format!("\u{feff}{}", MAP.replace('\n', "\r\n")),
        MAP.replace('\n', "\r"),
        MAP.replace('\n', " \t\n\n"),
        MAP.replace(' ', "\t").to_uppercase(),
        MAP.to_lowercase().trim_end().to_owned(),
    ];
    for text in variants {
        assert_eq!(Grid::parse(&text).unwrap().rows().collect::<Vec<_>>(), [".@T", ".SW"], "{text:?}");
    }
}

#[test]
fn a_bad_map_names_its_line_column_and_cause() {
    let cases = [
        (".@T", ".?T", "line 5, column 2: unknown terrain '?'"),
        ("GSW", "GS", "line 6, column 3: this row has 2 cells"),
        ("GSW", "GSW..", "line 6, column 4: this row has 5 cells"),
        ("GSW\n", "", "line 5, column 1: the map ends after 1 rows"),
        ("GSW", "GSW\n...", "line 7, column 1: the map has more rows"),
        ("width 3", "width 99999999999", "line 3, column 7: `width` must be a whole number, 1 to 8192"),
        ("width 3", "height 3", "line 3, column 1: `height` is given twice"),
        ("octile", "hex", "line 1, column 6: the only type"),
        (MAP, "", "line 1, column 1: the file ends before"),
    ];
    for (old, new, expected) in cases {
        let message = Grid::parse(&MAP.replace(old, new)).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn damaged_maps_and_saves_are_refused_or_usable() {
    let save = crate::reference::bytes(&seeded_map(1).0);
    let mut rng = MapRng::new(0);
    for _ in 0..500 {
        let [text, save] = [MAP.as_bytes(), &save].map(|clean| {
            let mut damaged = clean.to_vec();
            damaged[rng.below(clean.len() as u32) as usize] = rng.below(256) as u8;
            damaged
        });
        for grid in
            [Grid::parse(&String::from_utf8_lossy(&text)).ok(), postcard::from_bytes(&save).ok()].iter().flatten()
        {
            assert_eq!(grid.rows().count(), grid.height() as usize);
        }
    }
}

#[test]
fn a_generated_map_has_the_share_of_walls_and_the_symmetry_asked_for() {
    let grid =
        Grid::generate(&Landscape { width: 201, obstacles: 0.3, symmetric: true, ..Landscape::default() }).unwrap();
    let text: String = grid.rows().collect();
    assert_eq!(text, text.chars().rev().collect::<String>());
    assert!((text.matches('@').count() as f32 / text.len() as f32 - 0.3).abs() < 0.03);
    assert!(Grid::generate(&Landscape { obstacles: f32::NAN, ..Landscape::default() }).is_err());
}

#[test]
fn regions_stay_true_through_changes_and_equal_a_restored_maps() {
    for seed in 0..12 {
        let (mut grid, class) = seeded_map(seed);
        let mut rng = MapRng::new(seed);
        let untouched = (grid.clone(), grid.rows().collect::<Vec<_>>());
        for change in 0..40 {
            let area = Area::around(rng.point(&grid), 1 + rng.below(30), 1 + rng.below(3));
            grid.set(area, [Terrain::Wall, Terrain::Ground, Terrain::Swamp][change % 3]);
        }
        let surface = grid.surface(class);
        let start = rng.open_point(&grid, class);
        let copy = restored(&grid);
        let reachable = costs_from(surface, Cell::at(start));
        assert_eq!(surface.region_size(surface.largest_region().unwrap()) as usize, reachable.len());
        for cell in grid.area().cells() {
            assert_eq!(surface.connected(start, cell.centre()), reachable.contains_key(&cell), "{seed} {cell:?}");
            assert_eq!(surface.region(cell.centre()), copy.surface(class).region(cell.centre()));
        }
        assert!(untouched.0.rows().eq(untouched.1));
    }
}

#[test]
fn snapping_finds_the_nearest_cell_of_the_largest_region() {
    for seed in 0..12 {
        let (grid, class) = seeded_map(seed);
        let mut rng = MapRng::new(seed);
        let surface = grid.surface(class);
        let inside = |point: &Vec2| surface.region(*point) == surface.largest_region();
        for point in (0..30).map(|_| rng.point(&grid)).filter(|point| !inside(point)) {
            let distances = grid.area().cells().map(Cell::centre).filter(inside).map(|centre| centre.distance(point));
            assert_eq!(surface.snap(point).map(|snapped| snapped.distance(point)), distances.min_by(f32::total_cmp));
        }
        assert!(inside(&surface.snap(Vec2::new(f32::INFINITY, -1e30)).unwrap()));
        assert_eq!(surface.snap(Vec2::MISSING), None);
    }
}

#[test]
fn a_large_mover_needs_a_gap_of_its_size() {
    for (door, size) in (1..5).flat_map(|door| (1..5).map(move |size| (door, size))) {
        let mut grid = crate::reference::two_rooms(door);
        let class = grid.add_class(Mobility { size, ..Mobility::default() }).unwrap();
        assert_eq!(grid.surface(class).connected(Vec2::new(9.0, 9.0), Vec2::new(50.0, 9.0)), door >= size.into());
    }
}

#[test]
fn sight_is_mutual_and_matches_a_finely_sampled_line() {
    let (grid, class) = seeded_map(3);
    let mut rng = MapRng::new(3);
    let (mut seen, mut grazed) = (0, 0);
    for _ in 0..1000 {
        let (a, b) = (rng.open_point(&grid, class), rng.open_point(&grid, class));
        let sampled = (0..4000).all(|n| !grid.terrain(Cell::at(a + (b - a) * (n as f32 / 4000.0))).blocks_sight());
        assert_eq!(grid.in_sight(a, b), grid.in_sight(b, a));
        assert!(sampled || !grid.in_sight(a, b));
        seen += u32::from(sampled);
        grazed += u32::from(sampled != grid.in_sight(a, b));
    }
    assert!(seen > 20 && grazed * 20 < seen, "{seen} {grazed}");
    let crack = Grid::from_rows(&[".#", "#."]).unwrap();
    assert!(!crack.in_sight(Vec2::new(0.5, 0.5), Vec2::new(1.5, 1.5)));
    assert!(crack.in_sight(Vec2::new(0.5, 0.5), Vec2::new(1.5, 0.5)));
}

#[test]
fn a_sliding_body_never_enters_or_jumps_a_wall() {
    for seed in 0..12 {
        let (grid, class) = seeded_map(seed);
        let mut rng = MapRng::new(seed);
        let surface = grid.surface(class);
        let start = rng.open_point(&grid, class);
        let mut position = start;
        for n in 0..3000 {
            let length = [0.1, 0.5, 1.0, 7.0, 1e9, f32::NAN][n % 6];
            position =
                surface.slide(position, Vec2::from_angle(rng.below(16) as f32 * std::f32::consts::FRAC_PI_8) * length);
            assert!(surface.connected(start, position), "{seed} {position:?}");
        }
    }
    let slid = crate::reference::two_rooms(0).foot().slide(Vec2::new(31.9, 5.0), Vec2::new(0.25, 0.25));
    assert_eq!(slid, Vec2::new(31.9, 5.25));
}
