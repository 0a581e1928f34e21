fn main() -> Result<(), Box<dyn std::error::Error>> {
    use warband_goap::{ActionDef, Condition, Domain, DomainDef, FactDef, Planner, Request};

    let domain = Domain::new(
        &DomainDef::default()
            .fact("has_axe", FactDef::Flag)
            .fact("at", FactDef::symbol(["camp", "forest"]))
            .fact("wood", FactDef::counter(0, 20))
            .action(ActionDef::new("take axe").needs("at", "camp").sets("has_axe", true))
            .action(ActionDef::new("go to <place>").for_each("place", "at").cost(3.0).sets("at", "<place>"))
            .action(ActionDef::new("chop").cost(2.0).needs("has_axe", true).needs("at", "forest").adds("wood", 2)),
    )?;

    let request = Request::new(domain.state([("at", "camp")])?, domain.goal([("wood", Condition::at_least(3))])?);
    let outcome = Planner::new(&domain).plan(&request);

    let plan = outcome.plan().expect("wood can be had");
    let steps: Vec<&str> = plan.steps().iter().map(|&step| domain.action_name(step)).collect();
    assert_eq!(steps, ["take axe", "go to forest", "chop", "chop"]);
    assert_eq!(plan.cost(), 8.0);
    Ok(())
}
