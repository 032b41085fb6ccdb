//! Tower combat rules: resolves players' actions and enemies' attacks.

use std::sync::Arc;

use protocol::{Act, Blow, Cooldown, Happening, Impact, Target};

use super::floor::Floor;
use super::foe::Foe;
use super::player::{Challenger, News, Player};
use super::riddle::{FIGURES, Riddle, Ruling, mend};
use crate::chance::{Dice, Seed, Stream};
use crate::content::{Content, Mechanic, Remedy, TowerFoe};
use crate::stats::Stat;

/// The pause before a battle with no boss mechanic.
const LULL: u32 = 10;
/// The pause before each boss mechanic, which gives players time to read its description.
const RIDDLE_LULL: u32 = 35;
/// The gap between successive enemies' first attacks.
const STAGGER: u32 = 11;

pub(super) struct Fray {
    pub content: Arc<Content>,
    pub now: u32,
    pub dice: Dice,
    pub players: Vec<Player>,
    names: Vec<String>,
    pub foes: Vec<Foe>,
    pub kinds: Vec<Arc<TowerFoe>>,
    /// The boss's current mechanic. Each mechanic is a phase that covers an equal share of the boss's health.
    pub riddle: Option<Riddle>,
    pub solved: usize,
    /// The tick on which the intermission ends.
    pub resumes: u32,
    /// This tick's events, not yet broadcast.
    pub news: News,
    /// This tick's notices, each as its text and sound.
    pub notices: Vec<(String, &'static str)>,
}

impl Fray {
    pub fn new(seed: Seed, floor: Floor, squad: &[Challenger], content: Arc<Content>) -> Self {
        let (mut dice, size) = (Dice::new(seed, Stream::Combat), squad.len() as u32);
        let kinds: Vec<_> = floor.foes(size, &content, &mut dice).into_iter().cloned().collect();
        let mut fray = Self {
            now: 0,
            dice,
            players: (0..).zip(squad).map(|(place, challenger)| Player::new(place, challenger, &content)).collect(),
            names: squad.iter().map(|challenger| challenger.name.clone()).collect(),
            foes: kinds.iter().map(|kind| Foe::new(kind, floor, size, &content)).collect(),
            kinds,
            riddle: None,
            solved: 0,
            resumes: 0,
            news: Vec::new(),
            notices: Vec::new(),
            content,
        };
        fray.lull();
        fray
    }

    /// Returns the number of enemy slots that players see. A boss with an illusion in any phase always has slots for
    /// its copies.
    pub fn figures(&self) -> u8 {
        let casts_illusions = self.kinds[0].riddles.iter().any(|it| matches!(it.rule, Mechanic::Illusion { .. }));
        if casts_illusions { FIGURES } else { self.foes.len() as u8 }
    }

    /// Returns the index of the enemy that stands in `slot`, or whose copy does.
    pub fn behind(&self, figure: u8) -> usize {
        usize::from(figure).min(self.foes.len() - 1)
    }

    pub fn figure_of(&self, foe: usize) -> u8 {
        self.riddle.as_ref().filter(|_| self.figures() == FIGURES).map_or(foe as u8, Riddle::real)
    }

    pub fn cooldown(&self, player: &Player, which: Cooldown) -> u32 {
        let stretch = self.riddle.as_ref().map_or(100, |riddle| riddle.stretch(player));
        player.cooldown(which, stretch, self.now, &self.content)
    }

    /// Returns whether the squad won, or `None` while both sides are alive.
    pub fn outcome(&self) -> Option<bool> {
        let is_won = self.foes.iter().all(|foe| foe.health == 0);
        (is_won || !self.players.iter().any(Player::is_standing)).then_some(is_won)
    }

    /// Performs an action whose cooldown has ended. Returns whether it was valid; an invalid action costs nothing.
    pub fn act(&mut self, actor: usize, act: Act) -> bool {
        let Some(cooldown) = act.cooldown() else {
            let player = &mut self.players[actor];
            let lead = player.living().find(|&animal| Act::Lead(animal) == act);
            return lead.map(|lead| player.shown.lead = lead).is_some();
        };
        if self.outcome().is_some() || !self.makes_sense(actor, act) {
            return false;
        }
        let remedy = if let Act::Use { supply, .. } = act { self.remedy(actor, supply) } else { None };
        let is_potion = matches!(remedy, Some(Remedy::Counter(_) | Remedy::Speed { .. }));
        let riddle = self.riddle.as_mut().filter(|_| self.now >= self.resumes && self.players[actor].is_standing());
        let ruling = riddle.map_or(Ruling::Allowed, |it| it.judge(act, is_potion, &self.players[actor], self.now));
        self.news.push(Happening::Acted(actor as u8, act));
        match (ruling, act) {
            (Ruling::Futile, _) => {}
            (Ruling::Fatal(cause), _) => self.smite(actor, cause),
            (Ruling::Backlash(percent), _) => self.players[actor].ravage(percent, Impact::Punishing, &mut self.news),
            (Ruling::Turned(percent), Act::Attack(_)) => {
                let standing: Vec<usize> =
                    (0..self.players.len()).filter(|&it| self.players[it].is_standing()).collect();
                let victim = self.dice.pick(&standing).copied().unwrap_or(actor);
                self.players[victim].ravage(percent, Impact::Punishing, &mut self.news);
            }
            (_, Act::Attack(figure)) => self.attack(actor, self.behind(figure)),
            (_, Act::Defend) => self.players[actor].shown.guard = self.now + self.content.tower.fight.guard.0,
            (_, Act::Heal(patient)) => self.heal(actor, patient.into(), ruling == Ruling::Allowed),
            (_, Act::Use { supply, player }) => self.use_supply(actor, supply, player.into()),
            (_, Act::Lead(_)) => {}
        }
        self.players[actor].ready[cooldown as usize] = self.now + self.cooldown(&self.players[actor], cooldown);
        true
    }

    /// Runs one tick of the boss mechanic and the enemies' attacks.
    pub fn stir(&mut self) {
        if self.now < self.resumes || self.outcome().is_some() {
            return;
        }
        let ceiling = self.boundary(self.solved);
        if let Some(riddle) = &mut self.riddle {
            let boss = (&mut self.foes[0], ceiling);
            for victim in riddle.advance(self.now, boss, &mut self.players, &mut self.dice, &mut self.news) {
                self.smite(victim.into(), "blinked");
            }
        }
        if self.now == self.patience() && self.riddle.as_ref().and_then(Riddle::marked).is_none() {
            self.notices.push(("The fight drags on, and the blows grow heavier.".into(), "boss_roar"));
        }
        for foe in 0..self.foes.len() {
            let marked = self.riddle.as_ref().and_then(Riddle::marked);
            if let Some(blow) = self.foes[foe].stir(self.now, &self.players, marked, &mut self.dice) {
                self.land(blow, self.foes[foe].force);
            }
        }
    }

    fn makes_sense(&self, actor: usize, act: Act) -> bool {
        let (me, is_fighting) = (&self.players[actor], self.now >= self.resumes);
        let other = |place: u8| self.players.get(usize::from(place));
        match act {
            Act::Attack(figure) => {
                is_fighting && me.is_standing() && figure < self.figures() && self.foes[self.behind(figure)].health > 0
            }
            Act::Defend => is_fighting && me.is_standing(),
            Act::Heal(patient) => {
                other(patient).and_then(Player::most_hurt).is_some() && me.best_orb(0, &self.content).is_some()
            }
            Act::Use { supply, player } => match self.remedy(actor, supply) {
                None | Some(Remedy::Heal(_)) => false,
                Some(Remedy::Raise(_)) => other(player).and_then(Player::first_fallen).is_some(),
                Some(Remedy::Counter(counter)) => !me.shown.counters.contains(&counter),
                Some(Remedy::Barrier(_) | Remedy::Speed { .. }) => me.is_standing(),
            },
            Act::Lead(_) => true,
        }
    }

    /// Returns a supply's effect, if the player has any left.
    fn remedy(&self, actor: usize, supply: u8) -> Option<Remedy> {
        let left = *self.players[actor].supplies.get(usize::from(supply))?;
        (left > 0).then(|| self.content.tower.supply[usize::from(supply)].does)
    }

    fn attack(&mut self, actor: usize, target: usize) {
        let (floor, player) = (self.boundary(self.solved + 1), &mut self.players[actor]);
        let (lead, foe) = (player.lead(), &mut self.foes[target]);
        let is_critical = self.dice.percent(lead[Stat::Crit]);
        let percent = if is_critical { 200 + lead[Stat::Ferocity].min(800) } else { self.dice.between(92, 108) };
        let damage = (player.force() * percent.cast_unsigned() / 100).max(1);
        foe.health = foe.health.saturating_sub(damage).max(floor);
        let impact = if is_critical { Impact::Critical } else { Impact::Plain };
        self.news.push(Happening::Hurt(Target::Foe(target as u8), damage, impact));
        player.heal(player.shown.lead, damage * lead[Stat::Drain].min(100).cast_unsigned() / 100, &mut self.news);
        if foe.health == 0 {
            foe.blow = None;
        } else if foe.health == floor {
            self.solved += 1;
            self.lull();
        } else if self.riddle.as_mut().is_some_and(|riddle| riddle.feel(damage, foe, self.now)) {
            self.notices.push(("Its regrowth is broken!".into(), "shatter"));
        }
    }

    /// Uses a healing orb on the target's most hurt animal. Unless `is_allowed`, the orb heals the boss instead.
    fn heal(&mut self, actor: usize, patient: usize, is_true: bool) {
        let Some(animal) = self.players[patient].most_hurt() else { return };
        let wounds = self.players[patient].wounds(animal);
        let Some((orb, most)) = self.players[actor].best_orb(wounds, &self.content) else { return };
        self.players[actor].supplies[orb] -= 1;
        if is_true {
            self.players[patient].heal(animal, most, &mut self.news);
        } else {
            let ceiling = self.boundary(self.solved);
            mend(&mut self.foes[0], ceiling, most, &mut self.news);
        }
    }

    fn use_supply(&mut self, actor: usize, supply: u8, patient: usize) {
        let (Some(remedy), now) = (self.remedy(actor, supply), self.now) else { return };
        let me = &mut self.players[actor];
        me.supplies[usize::from(supply)] -= 1;
        // The duration of a potion or barrier used in an intermission starts when combat resumes.
        let from = |until: u32| until.max(now).max(self.resumes);
        match remedy {
            Remedy::Heal(_) => {}
            Remedy::Barrier(lasts) => me.shown.barrier = from(me.shown.barrier) + lasts.0,
            Remedy::Counter(counter) => me.shown.counters.push(counter),
            Remedy::Speed { lasts, by, least } => {
                (me.shown.speed, me.haste) = (from(me.shown.speed) + lasts.0, (by.0, least.0));
            }
            Remedy::Raise(percent) => {
                let patient = &mut self.players[patient];
                patient.first_fallen().into_iter().for_each(|animal| patient.raise(animal, percent, &mut self.news));
            }
        }
    }

    fn land(&mut self, blow: Blow, force: u32) {
        let seconds_over = self.now.saturating_sub(self.patience()) / 10;
        let rage = if self.riddle.as_ref().is_some_and(|riddle| riddle.is_enraged(self.now)) { 50 } else { 0 };
        let percent = (100 + rage + seconds_over * u32::from(self.content.tower.fight.fury)).min(10_000);
        let victim = &mut self.players[usize::from(blow.player)];
        match (blow.animal, &self.riddle) {
            (None, Some(riddle)) => riddle.crush(victim, self.now, &mut self.news),
            (animal, _) => {
                // If the targeted animal has died since the windup, the attack hits the first living one.
                if let Some(animal) = victim.living().min_by_key(|&other| Some(other) != animal) {
                    victim.suffer(animal, force * percent / 100, self.now, &self.content, &mut self.news);
                }
            }
        }
    }

    fn smite(&mut self, victim: usize, cause: &str) {
        self.players[victim].ravage(100, Impact::Punishing, &mut self.news);
        self.notices.push((format!("{} {cause}.", self.names[victim]), "smite"));
    }

    /// Pauses the enemies briefly, and starts the next boss mechanic, if any.
    fn lull(&mut self) {
        let next = self.kinds[0].riddles.get(self.solved);
        self.resumes = self.now + if next.is_some() { RIDDLE_LULL } else { LULL };
        self.riddle = next.map(|next| Riddle::new(next.rule, self.resumes, &self.players, &mut self.dice));
        (0..).zip(&mut self.foes).for_each(|(nth, foe)| foe.pause(self.resumes + 3 + nth * STAGGER));
    }

    /// Returns the boss's health after this many phases. An ordinary floor counts as one phase, so 1 gives 0.
    fn boundary(&self, solved: usize) -> u32 {
        let riddles = self.kinds[0].riddles.len().max(1);
        self.foes[0].most_health * riddles.saturating_sub(solved) as u32 / riddles as u32
    }

    /// Returns the tick after which enemy damage keeps rising, so that healing alone cannot win a battle.
    fn patience(&self) -> u32 {
        self.kinds[0].patience.unwrap_or(self.content.tower.fight.patience).0
    }
}
