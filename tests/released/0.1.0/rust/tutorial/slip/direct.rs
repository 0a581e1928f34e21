fn direct(_engine: &mut Engine<Game, Deed>, _game: &Game) -> Result<(), warband::Error> {
    Ok(())
}
