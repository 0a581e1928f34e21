use warband::{Context, Entity, Key, Vec2};
use warband_tests::Trial;

use crate::{ask, assert_refused, enlist, noticed};

fn post(topic: &str, send: &str, answer: &str) -> String {
    format!(
        r#"{{"topics": {{"help": {topic}, "chat": {{}}}},
            "actions": {{
              "call": {{"contexts": {{"fetch": "by_tag", "tag": "reader"}}, "cooldown": 999,
                        "do": {{"handler": "send", "args": {{"topic": "help", "amount": "self.a"{send}}}}}}},
              "answer": {{"contexts": {{"fetch": "inbox", "topic": "help"}}, "do": {answer}}}}},
            "brains": {{"caller": {{"actions": ["call"]}},
                        "reader": {{"actions": ["answer"], "think": 10, "inbox": {{"capacity": 3}}}}}}}}"#
    )
}

fn senders(trial: &Trial, agent: Entity) -> Vec<Entity> {
    trial.engine.inbox(agent).map(|message| message.context.target).collect()
}

#[test]
fn a_message_is_read_in_the_next_tick_whichever_agent_comes_first() {
    for kinds in [["caller", "reader"], ["reader", "caller"]] {
        let mut trial = Trial::new(&post("{}", r#", "about": "target", "place": [3, 4]"#, r#""hold""#));
        let [first, second] = kinds.map(|kind| trial.spawn(kind, [0.0, 0.0]));
        let (caller, reader) = if kinds[0] == "caller" { (first, second) } else { (second, first) };
        trial.field.set(caller, "a", 7.0);
        trial.run(5);
        assert_eq!((trial.starts(reader), senders(&trial, reader)), (vec![(1, "answer")], vec![]));
        let context = Context { target: caller, item: reader, place: Vec2::new(3.0, 4.0), amount: 7.0 };
        assert_eq!(trial.engine.running(reader).next().unwrap().context, context);
    }
}

#[test]
fn quiet_messages_wait_in_order_for_a_slow_thinker_and_an_overflow_is_reported() {
    let mut trial = Trial::new(&post(r#"{"interrupts": false}"#, "", r#""hold""#));
    let reader = trial.spawn("reader", [0.0, 0.0]);
    let callers = [(); 3].map(|()| trial.spawn("caller", [0.0, 0.0]));
    trial.tick();
    trial.engine.send(reader, reader, "help", Context::from(callers[0]).with(Key::Amount, 2.0)).unwrap();
    trial.run(299);
    assert_eq!((senders(&trial, reader), trial.starts(reader)), (vec![callers[1], callers[2], reader], vec![]));
    assert_eq!(noticed(&trial, reader, "message_lost"), [1]);
    let read =
        ["received('help')", "received('chat')", "sender('help')", "message_about('help')", "message_amount('help')"];
    let expected = [true.into(), false.into(), reader.into(), callers[0].into(), 2.0.into()];
    assert_eq!(read.map(|it| ask(&trial, reader, it)), expected);
    trial.tick();
    assert_eq!((senders(&trial, reader), trial.starts(reader)), (vec![], vec![(300, "answer")]));
}

#[test]
fn kept_messages_are_answered_one_by_one_and_lapse_on_time() {
    let mut trial = Trial::new(&post(r#"{"keep": 1}"#, "", r#"{"handler": "discard", "args": {"topic": "help"}}"#));
    let reader = trial.spawn("reader", [0.0, 0.0]);
    (0..3).for_each(|_| _ = trial.spawn("caller", [0.0, 0.0]));
    trial.run(10);
    assert_eq!(trial.starts(reader), [(1, "answer"), (2, "answer"), (3, "answer")]);
    trial.engine.send(Entity::NONE, Entity(1), "help", Context::EMPTY).unwrap();
    trial.run(29);
    assert_eq!(senders(&trial, Entity(1)), [Entity::NONE]);
    trial.tick();
    assert_eq!(senders(&trial, Entity(1)), []);
}

#[test]
fn a_shout_reaches_the_friends_in_earshot() {
    let mut trial = Trial::new(&post("{}", r#", "within": 10"#, r#""hold""#));
    let readers =
        [("red", 11.0), ("red", 9.0), ("blue", 1.0)].map(|(side, x)| enlist(&mut trial, "reader", side, [x, 0.0]));
    enlist(&mut trial, "caller", "red", [0.0, 0.0]);
    trial.run(2);
    assert_eq!(readers.map(|reader| trial.doing(reader).len()), [0, 1, 0]);
}

#[test]
fn a_topic_that_no_spec_knows_is_refused() {
    assert_refused(
        &post("{}", "", r#""hold""#).replace(r#""help", "amount""#, r#""hepl", "amount""#),
        "did you mean `help`?",
    );
    let mut trial = Trial::new(r#"{"topics": {"help": {}}, "brains": {"a": {}}}"#);
    let me = trial.spawn("a", [0.0, 0.0]);
    assert_eq!(["help", "hepl"].map(|topic| trial.engine.send(me, me, topic, me).is_ok()), [true, false]);
}
