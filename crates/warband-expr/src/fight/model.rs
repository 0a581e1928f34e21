//! The combat model. Like units form a group, groups close along a line, and each wears down what it has in range.

use smallvec::SmallVec;
use warband_core::Entity;

/// The most groups of one army. Further sorts of unit are averaged into the group of the nearest range.
const MAX_GROUPS: usize = 8;
/// The budget. A fight that is still undecided after this many steps goes to the side with more of its health left.
const MAX_STEPS: usize = 128;
/// The most that a group loses in one step, as a share of its army's health.
const STEP_SHARE: f64 = 1.0 / 12.0;

// The constants below were fitted to fights in the reference game and in microRTS, in which every unit attacks the
// nearest enemy.

/// Fire is never wholly focused. The units standing are those that a group's health would fill, times this.
const STANDING: f64 = 1.2;
/// How far apart the armies start, as a multiple of the longest range.
const OPENING_GAP: f64 = 1.87;
/// How many attackers fit around `n` enemies at arm's length: so many for the root of `n`, and so many for each.
const FRONTAGE: [f64; 2] = [2.95, 0.055];
/// An army of `n` comes on in a crowd that is this many bodies deep for the root of `n`.
const DEPTH: f64 = 4.5;
/// How much of its range, and of the way that it could have walked since contact, brings more of that crowd to bear.
const DEPLOYMENT: [f64; 2] = [0.22, 0.95];
/// A group draws half as much fire if it stands this share of the opening gap behind the nearest.
const SHELTER: f64 = 0.0177;

/// One unit, or several alike. All figures are finite, and the first four are above 0.
#[derive(Clone, Copy)]
pub(super) struct Fighter {
    pub(super) count: f32,
    pub(super) health: f32,
    pub(super) damage: f32,
    pub(super) interval: f32,
    pub(super) range: f32,
    pub(super) speed: f32,
    pub(super) armour: f32,
    pub(super) size: f32,
    pub(super) kind: Entity,
    /// The unit that stands for the group when counters are looked up.
    pub(super) example: Entity,
}

impl Fighter {
    fn is_like(&self, other: &Self) -> bool {
        let figures = |it: &Self| (it.kind, it.damage, it.interval, it.range, it.speed, it.armour);
        figures(self) == figures(other)
    }

    fn absorb(&mut self, other: &Self) {
        self.count += other.count;
        let share = other.count / self.count;
        let blend = |own: &mut f32, theirs: f32| *own += (theirs - *own) * share;
        blend(&mut self.health, other.health);
        blend(&mut self.damage, other.damage);
        blend(&mut self.interval, other.interval);
        blend(&mut self.range, other.range);
        blend(&mut self.speed, other.speed);
        blend(&mut self.armour, other.armour);
    }
}

/// One side's units, in groups.
#[derive(Default)]
pub(super) struct Army(SmallVec<[Fighter; MAX_GROUPS]>);

impl Extend<Fighter> for Army {
    fn extend<T: IntoIterator<Item = Fighter>>(&mut self, fighters: T) {
        for fighter in fighters {
            let groups = &mut self.0;
            let difference = |at: &usize| (groups[*at].range - fighter.range).abs().to_bits();
            let nearest = || (0..groups.len()).min_by_key(difference).filter(|_| groups.len() == MAX_GROUPS);
            match groups.iter().position(|group| group.is_like(&fighter)).or_else(nearest) {
                Some(at) => groups[at].absorb(&fighter),
                None => groups.push(fighter),
            }
        }
    }
}

/// A group in the fight.
struct Group {
    units: Fighter,
    /// The health of all its units.
    pool: f64,
    /// How far it has advanced.
    advanced: f64,
    /// How many bodies deep its army is, and for how many seconds it has been in range.
    depth: f64,
    engaged: f64,
    /// The health that one of its units takes in a second from each enemy group.
    harm: [f64; MAX_GROUPS],
    /// In this step: how fast it moves, and how fast it loses health.
    pace: f64,
    loss: f64,
}

impl Group {
    fn new(units: Fighter, own: &Army, enemies: &Army, bonus: &impl Fn(Entity, Entity) -> f32) -> Self {
        let mut harm = [0.0; MAX_GROUPS];
        for (harm, enemy) in harm.iter_mut().zip(&enemies.0) {
            let hit =
                f64::from(units.damage) * f64::from(bonus(units.example, enemy.example)) - f64::from(enemy.armour);
            if hit > 0.0 {
                // What the last hit does beyond killing is wasted.
                let hits = (f64::from(enemy.health) / hit).ceil().max(1.0);
                *harm = f64::from(enemy.health) / hits / f64::from(units.interval);
            }
        }
        let pool = f64::from(units.count) * f64::from(units.health);
        let depth = DEPTH * own.0.iter().map(|it| f64::from(it.count)).sum::<f64>().sqrt();
        Self { units, pool, advanced: 0.0, depth, engaged: 0.0, harm, pace: 0.0, loss: 0.0 }
    }

    fn standing(&self) -> f64 {
        let filled = self.pool / f64::from(self.units.health);
        if filled > 0.0 { (filled * STANDING).max(1.0).min(self.units.count.into()) } else { 0.0 }
    }

    /// How many of its units have come up and have room to attack. `crowd` is how many want room at the same range.
    fn attacking(&self, crowd: f64, enemies: f64) -> f64 {
        let [range, size, speed] = [self.units.range, self.units.size, self.units.speed].map(f64::from);
        if size == 0.0 || speed == 0.0 {
            return self.standing();
        }
        let reach = (range / size).max(1.0);
        let room = (FRONTAGE[0] * enemies.sqrt() + FRONTAGE[1] * enemies) * reach * reach;
        let deployed = (DEPLOYMENT[0] * reach + DEPLOYMENT[1] * self.engaged * speed / size) / self.depth;
        self.standing() * (room / crowd).min(1.0) * deployed.min(1.0)
    }
}

type Side = SmallVec<[Group; MAX_GROUPS]>;

/// The share of its health that the winner keeps: above 0 if that is the first army, and below 0 if it is the second.
pub(super) fn outcome(armies: [Army; 2], bonus: impl Fn(Entity, Entity) -> f32) -> f32 {
    let deploy =
        |own: usize| armies[own].0.iter().map(|&it| Group::new(it, &armies[own], &armies[1 - own], &bonus)).collect();
    let mut sides: [Side; 2] = [deploy(0), deploy(1)];
    let health = |side: &Side| side.iter().map(|group| group.pool).sum::<f64>();
    let at_first = sides.each_ref().map(health);
    let gap = OPENING_GAP * sides.iter().flatten().map(|group| f64::from(group.units.range)).fold(0.0, f64::max);
    for _ in 0..MAX_STEPS {
        if !step(&mut sides, gap, at_first) {
            break;
        }
    }
    let left = |side: usize| if at_first[side] > 0.0 { health(&sides[side]) / at_first[side] } else { 0.0 };
    (left(0) - left(1)) as f32
}

/// Runs the fight until a group comes into range, falls, or has lost a step's worth. Gives whether anything happened.
fn step(sides: &mut [Side; 2], gap: f64, at_first: [f64; 2]) -> bool {
    let [first, second] = sides;
    let shortfalls = [engage(first, second, gap), engage(second, first, gap)];
    let mut seconds = f64::INFINITY;
    for own in 0..2 {
        for (group, shortfall) in sides[own].iter().zip(shortfalls[own]) {
            if let Some((enemy, distance)) = shortfall {
                seconds = seconds.min(distance / (group.pace + sides[1 - own][enemy].pace));
            }
            if group.loss > 0.0 {
                seconds = seconds.min(group.pool.min(at_first[own] * STEP_SHARE) / group.loss);
            }
        }
    }
    if !seconds.is_finite() {
        return false;
    }
    for group in sides.iter_mut().flatten() {
        let left = group.pool - std::mem::take(&mut group.loss) * seconds;
        group.pool = if left > group.pool * 1e-9 { left } else { 0.0 };
        group.advanced += group.pace * seconds;
        group.engaged += if group.pace == 0.0 { seconds } else { 0.0 };
    }
    true
}

/// Has each group fire at the enemies in its range, or else advance. For each that is out of range, gives its nearest
/// enemy and by how much.
fn engage(own: &mut Side, enemies: &mut Side, gap: f64) -> [Option<(usize, f64)>; MAX_GROUPS] {
    let mut shortfalls = [None; MAX_GROUPS];
    let ranks: SmallVec<[_; MAX_GROUPS]> = own.iter().map(|group| (group.units.range, group.standing())).collect();
    let opposed = enemies.iter().map(Group::standing).sum();
    for (group, shortfall) in own.iter_mut().zip(&mut shortfalls) {
        group.pace = 0.0;
        let mut distances = [f64::INFINITY; MAX_GROUPS];
        for (at, enemy) in enemies.iter().enumerate().filter(|(at, enemy)| enemy.pool > 0.0 && group.harm[*at] > 0.0) {
            distances[at] = (gap - group.advanced - enemy.advanced).max(0.0);
        }
        let nearest = (0..MAX_GROUPS).min_by_key(|&at| distances[at].to_bits()).unwrap_or(0);
        if group.pool == 0.0 || distances[nearest].is_infinite() {
            continue;
        }
        let range = f64::from(group.units.range);
        if distances[nearest] > range + gap * 1e-6 {
            group.pace = group.units.speed.into();
            *shortfall = Some((nearest, distances[nearest] - range));
            continue;
        }
        let exposed = |at: usize, enemy: &Group| match distances[at] - distances[nearest] {
            behind if behind > 0.0 => enemy.standing() / (1.0 + behind / (SHELTER * gap)),
            _ => enemy.standing(),
        };
        let targets: f64 = enemies.iter().enumerate().map(|(at, enemy)| exposed(at, enemy)).sum();
        let crowd = ranks.iter().filter(|(range, _)| *range == group.units.range).map(|(_, standing)| standing).sum();
        let attackers = group.attacking(crowd, opposed);
        for (at, enemy) in enemies.iter_mut().enumerate() {
            enemy.loss += attackers * group.harm[at] * exposed(at, enemy) / targets;
        }
    }
    shortfalls
}
