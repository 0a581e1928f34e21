fn main() -> Result<(), Box<dyn std::error::Error>> {
    use warband_core::{Entity, Type};
    use warband_expr::{Batch, Inputs, Program, Reader, Rows, Scope};

    struct Game {
        health: Vec<f32>,
    }

    let mut inputs = Inputs::<Game>::new();
    inputs.column("health", |game| &game.health);
    let mut program = Program::new(inputs.vocabulary().clone());
    let hurt = program.parse("self.health < 50", Type::Bool)?;

    let slip = program.parse("self.helth < 50", Type::Bool).unwrap_err();
    assert_eq!(slip.to_string(), "unknown input `helth` (did you mean `health`?)");

    let game = Game { health: vec![100.0, 20.0] };
    let source = inputs.over(&game);
    let sources = [&source as _];
    let reader = Reader::new(&program, &sources);
    assert!(reader.holds(hurt, &Scope::of(Entity(1))));
    assert_eq!(Batch::default().over(&reader, Rows::of(&[Entity(0), Entity(1)])).numbers(hurt), [0.0, 1.0]);
    Ok(())
}
