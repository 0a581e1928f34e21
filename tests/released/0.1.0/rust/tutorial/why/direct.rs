fn direct(engine: &mut Engine<Game, Deed>, game: &Game) -> Result<(), warband::Error> {
    for action in ["stalk", "shoot", "blow_up"] {
        println!("{action}? {}", engine.why_not(game, Entity(0), action)?);
    }
    Ok(())
}
