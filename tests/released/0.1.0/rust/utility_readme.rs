fn main() -> Result<(), Box<dyn std::error::Error>> {
    use warband_core::{Entity, OrName, Problems};
    use warband_expr::{Inputs, Names, Program, Reader};
    use warband_utility::{ActionSet, ConsiderationDef, Curves, Round, Scorer, TemplateDef, Templates};

    struct Game {
        health: Vec<f32>,
    }

    // What the game can tell.
    let mut inputs = Inputs::<Game>::new();
    inputs.column("health", |game| &game.health);
    inputs.fetcher("everyone", |game, _me, _query, out| out.extend((0..game.health.len() as u64).map(Entity)));

    // Heal whoever is most hurt, if fit to; or else rest.
    let hurt = ConsiderationDef { hi_mark: 100.0, curve: "antilinear".into(), .."target.health".into() };
    let heal = TemplateDef {
        priority: 4.0,
        contexts: ["everyone"].into(),
        considerations: vec!["self.health > 50".into(), OrName(hurt)],
        ..TemplateDef::default()
    };
    let mut program = Program::new(inputs.vocabulary().clone());
    let (mut templates, mut problems) = (Templates::default(), Problems::default());
    let ids = [("heal", heal), ("rest", TemplateDef::default())]
        .map(|(name, def)| templates.add(name, &def, Names::AGENT, &mut program, &Curves::default(), &mut problems));
    assert!(problems.is_empty());
    let set = ActionSet::new(&templates, &program, &ids, 0.0);

    // Each tick.
    let game = Game { health: vec![100.0, 25.0] };
    let source = inputs.over(&game);
    let sources = [&source as _];
    let mut scorer = Scorer::default();
    let choices = scorer.decide(&set, &templates, &Reader::new(&program, &sources), Round::of(&[Entity(0), Entity(1)]));

    let (medic, patient) = (choices.get(0).unwrap(), choices.get(1).unwrap());
    assert_eq!((templates.name(medic.template), medic.context.target, medic.score), ("heal", Entity(1), 3.0));
    assert_eq!(templates.name(patient.template), "rest");
    Ok(())
}
