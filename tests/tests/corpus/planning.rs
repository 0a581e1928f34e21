//! Tasks of the International Planning Competition, each `NAME.json` with its cheapest costs in `NAME.costs`.

use warband_goap::{Outcome, Planner};
use warband_spec::PlanningFile;
use warband_tests::corpus;

#[test]
#[cfg_attr(not(corpus), ignore = "needs WARBAND_CORPUS")]
fn the_competition_tasks_of_the_corpus_get_their_cheapest_plans() {
    let listed = corpus().join("planning/ipc").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> = listed.filter(|path| path.extension().is_some_and(|ending| ending == "json")).collect();
    assert!(paths.len() >= 9, "the corpus lacks files");
    for path in paths {
        let file = PlanningFile::load(&path).unwrap();
        let domain = file.prepare().unwrap();
        let mut planner = Planner::new(&domain);
        let solve = |request| match planner.plan(&request) {
            Outcome::Found(plan) => {
                assert!(domain.reaches(plan.steps(), &request.goal, &request.start), "{}", path.display());
                assert_eq!(plan.steps().iter().map(|&step| domain.cost(step)).sum::<f64>(), plan.cost());
                plan.cost().to_string()
            }
            Outcome::Unreachable => "none".to_owned(),
            other => format!("{other:?}"),
        };
        let found: Vec<_> = file.requests(&domain).unwrap().into_iter().map(solve).collect();
        let cheapest = std::fs::read_to_string(path.with_extension("costs")).unwrap();
        assert_eq!(found, cheapest.lines().collect::<Vec<_>>(), "{}", path.display());
    }
}
