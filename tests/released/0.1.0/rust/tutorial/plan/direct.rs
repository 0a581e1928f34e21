fn direct(engine: &mut Engine<Game, Deed>, _game: &Game) -> Result<(), warband::Error> {
    let (ann, gate) = (Entity(0), Entity(4));
    engine.set_goal(ann, "breach", gate, None)
}
