use warband::space::{Cell, Grid, Router};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let grid = Grid::from_rows(&[
        "..#..",
        "..#..",
        ".....",
    ])?;
    let route = Router::new().route(grid.foot(), Cell::new(0, 0), Cell::new(4, 0)).ok_or("there is no route")?;

    // The route goes through the gap below the wall.
    assert!(route.places.contains(&Cell::new(2, 2)));
    Ok(())
}
