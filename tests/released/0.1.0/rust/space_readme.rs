fn main() -> Result<(), Box<dyn std::error::Error>> {
    use warband_core::Vec2;
    use warband_space::{Body, Class, Grid, Limits, Navigator, Requests, Seek, Trip, Way};

    let grid = Grid::from_rows(&[
        "....#....",
        "....#....",
        ".........",
    ])?;
    let (mut navigator, mut requests) = (Navigator::default(), Requests::default());
    let (mut body, mut trip) = (Body::at(Vec2::new(0.5, 0.5)), Trip::default());
    let goal = Vec2::new(8.5, 0.5);

    for _tick in 0..300 {
        // Any number of threads may do this part at once, each with its own `Requests`.
        if let Way::Go { direction, .. } = trip.way(&navigator, &grid, Class::FOOT, body.position, goal, &mut requests) {
            let wish = Seek::default().steer(body.position, goal).along(direction);
            body.advance(wish, &Limits::default(), Some(grid.foot()), 1.0 / 30.0);
        }
        navigator.update(&grid, [&mut requests]);
    }
    assert!(body.position.distance(goal) < 1.0);
    Ok(())
}
