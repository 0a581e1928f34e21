//! Named expressions and the stock, used from other specs.

use warband::Value;
use warband_tests::Trial;

#[test]
fn a_named_expression_decides_and_is_explained_by_its_name() {
    let mut trial = Trial::new(
        r#"{"expressions": {
            "weaker": {"args": {"by": "number"}, "value": "target.health + by < health"},
            "hurt": "health < 50", "casualties": "count(everyone, it.hurt)"
        },
        "actions": {"chase": {"contexts": "everyone", "considerations": ["weaker(10)"], "do": "hold"}},
        "brains": {"wolf": {"actions": ["chase"]}}, "objects": {"deer": {}}}"#,
    );
    let [wolf, fit, lame] = ["wolf", "deer", "deer"].map(|kind| trial.spawn(kind, [0.0, 0.0]));
    [(wolf, 60.0), (fit, 55.0), (lame, 20.0)]
        .into_iter()
        .for_each(|(of, health)| trial.field.set(of, "health", health));
    assert!(trial.engine.explain(&trial.field, wolf).unwrap().to_string().contains("weaker(10)"));
    trial.tick();
    assert_eq!(trial.engine.running(wolf).next().unwrap().context.target, lame);
    assert_eq!(trial.engine.evaluate(&trial.field, "casualties", wolf), Ok(Value::Number(1.0)));
    assert!(trial.engine.evaluate(&trial.field, "weaker", wolf).unwrap_err().to_string().contains("needs arguments"));
}

#[test]
fn a_mistake_in_a_named_expression_is_one_error_at_its_definition() {
    let errors = Trial::errors(
        r#"{"expressions": {"hurt": "helth < 50"},
        "actions": {"rest": {"considerations": ["hurt"], "do": {"if": "not hurt", "then": "hold"}}}}"#,
    );
    assert!(errors.matches("error:").count() == 1 && errors.contains("specs:1:27"), "{errors}");
}

#[test]
fn the_stock_squads_load_when_nothing_extends_them() {
    let mut trial = Trial::new(r#"{"include": "stock:squads", "params": {"squad_fire": "hold"}}"#);
    trial.spawn("basic_squad", [0.0, 0.0]);
    trial.run(3);
}
