fn direct(engine: &mut Engine<Game, Deed>, _game: &Game) -> Result<(), warband::Error> {
    let (ann, bob, gate) = (Entity(0), Entity(1), Entity(4));
    let squad = engine.form_squad("squad", None, &[ann, bob])?;
    engine.order(&[squad], "storm", Issue { context: gate.into(), ..Issue::default() })?;
    Ok(())
}
