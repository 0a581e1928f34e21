use warband_core::Vec2;
use warband_space::{Cell, Class, Flank, Formation, FormationShape, Grid, Site, Spots, Terrain};

use crate::reference::{MapRng, seeded_map, two_rooms};

#[test]
fn cover_lies_behind_the_obstacle_nearest_first() {
    let grid = Grid::from_rows(&[".......", "...#...", "...#...", "......."]).unwrap();
    let mut spots = Vec::new();
    Spots::default().cover(&grid, Class::FOOT, Vec2::new(0.5, 3.5), Vec2::new(6.5, 2.0), &mut spots);
    assert_eq!(spots, [Vec2::new(2.5, 2.5), Vec2::new(2.5, 1.5)]);
}

#[test]
fn flanking_spots_see_the_target_from_beside_or_behind() {
    let grid = two_rooms(0);
    let target = Vec2::new(28.0, 20.0);
    let front = Vec2::new(-1.0, 0.0);
    let mut spots = Vec::new();
    Flank::default().spots(&grid, Class::FOOT, Vec2::new(5.0, 25.0), target, front, &mut spots);
    assert!(spots.len() >= 6 && spots[0].y > 25.0, "{spots:?}");
    assert!(spots.iter().all(|&spot| spot.x < 32.0 && (spot - target).normalized().dot(front) < 0.26), "{spots:?}");
}

#[test]
fn building_on_the_sites_offered_cuts_nobody_off() {
    for seed in 0..6 {
        let (mut grid, _) = seeded_map(seed);
        let mut rng = MapRng::new(seed);
        let mut sites = Vec::new();
        let base = rng.open_point(&grid, Class::FOOT);
        let site = Site { width: 2, height: 1, margin: 1 };
        let mut built = 0;
        for _ in 0..20 {
            Spots { radius: 40.0, ..Spots::default() }.building_sites(grid.foot(), base, &site, &mut sites);
            let Some(&middle) = sites.first() else { break };
            let beside = middle + Vec2::new(0.0, 1.0);
            let size = |grid: &Grid| grid.foot().region_size(grid.foot().region(beside).unwrap());
            let before = size(&grid);
            grid.set(site.footprint(middle), Terrain::Wall);
            assert_eq!(size(&grid), before - 2);
            built += 1;
        }
        assert!(built > 0, "{seed}");
    }
}

#[test]
fn formation_slots_keep_their_spacing_and_stay_on_the_anchors_side_of_a_wall() {
    use FormationShape::{Block, Circle, Column, Line, Wedge};
    let grid = two_rooms(0);
    let anchor = Vec2::new(30.0, 20.0);
    let facing = Vec2::new(0.0, 5.0);
    for (shape, count) in [Line, Column, Wedge, Circle, Block].into_iter().flat_map(|shape| [(shape, 2), (shape, 11)]) {
        let formation = Formation { shape, spacing: 2.0 };
        let slot = |index| formation.slot(index, count, anchor, facing);
        for index in 0..count {
            let gaps = (0..count).filter(|&other| other != index).map(|other| slot(other).distance(slot(index)));
            assert!((gaps.min_by(f32::total_cmp).unwrap() - 2.0).abs() < 1e-3, "{shape:?}");
            assert!(slot(index).y <= slot(0).y);
            assert!(grid.foot().connected(anchor, formation.slot_on(grid.foot(), index, count, anchor, facing)));
        }
    }
}

#[test]
fn adjacent_cells_cut_no_corner() {
    let grid = Grid::from_rows(&["..", ".#", ".."]).unwrap();
    let mut cells = Vec::new();
    grid.foot().adjacent_cells(Vec2::new(0.2, 1.7), &mut cells);
    assert_eq!(cells, [Cell::new(0, 2).centre(), Cell::new(0, 0).centre()]);
}

#[test]
fn a_door_is_a_chokepoint_between_two_regions_until_it_is_as_wide_as_the_rooms() {
    for (door, regions, chokepoints) in [(0, 2, 0), (3, 2, 1), (7, 2, 1), (24, 1, 0)] {
        let grid = two_rooms(door);
        let layout = grid.foot().layout();
        assert_eq!((layout.regions.len(), layout.chokepoints.len()), (regions, chokepoints), "a door of {door}");
        for chokepoint in &layout.chokepoints {
            assert!(chokepoint.centre.distance(Vec2::new(32.5, 20.0 + door as f32 / 2.0)) < 1.5, "{chokepoint:?}");
            assert!((chokepoint.width - door as f32).abs() <= 1.0, "{chokepoint:?}");
        }
    }
}

#[test]
fn every_open_cell_is_in_one_region_whose_centre_it_can_reach() {
    for (grid, class) in (0..12).map(seeded_map) {
        let surface = grid.surface(class);
        let layout = surface.layout();
        let mut counts = vec![0; layout.regions.len()];
        for cell in surface.area().cells() {
            let region = layout.region_at(surface, cell.centre());
            assert_eq!(region.is_some(), surface.is_open(cell));
            let Some(region) = region else { continue };
            assert!(surface.connected(cell.centre(), layout.regions[region as usize].centre));
            counts[region as usize] += 1;
        }
        assert!(layout.regions.iter().map(|region| region.cells).eq(counts));
        assert!(
            layout.chokepoints.iter().all(|it| it.regions.map(Some).contains(&layout.region_at(surface, it.centre)))
        );
    }
}

#[test]
fn the_layout_follows_a_change_of_the_map() {
    let mut grid = two_rooms(1);
    assert_eq!(grid.foot().layout().chokepoints.len(), 1);
    grid.set(Cell::new(32, 20), Terrain::Wall);
    assert_eq!(grid.foot().layout().chokepoints, []);
}
