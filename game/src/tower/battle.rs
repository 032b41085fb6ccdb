//! The `GameMode` for one Tower battle: tick order, input buffering, timeouts and the result.

use std::sync::Arc;

use protocol::{
    Act, BATTLE_TICK_MS, BattleCard, BattleStage, BattleState, Combatant, Cooldown, Cue, FoeState, Happening, Impact,
    TEAM_SIZE, Target,
};
use serde::{Deserialize, Serialize};

use super::floor::Floor;
use super::fray::Fray;
use super::player::{Challenger, Player};
use crate::chance::Seed;
use crate::content::{Content, Supply};
use crate::digest::digest;
use crate::mode::{Effect, Effects, Ending, Input, Mode, Seat, SetupError, Shown, Verdict};

const A_SECOND: u32 = 1000 / BATTLE_TICK_MS;
/// How long a battle stays paused with every player disconnected, before it is abandoned.
const PAUSE: u32 = 15 * A_SECOND;
/// A battle is abandoned after this long without a valid action.
const IDLE: u32 = 6 * 60 * A_SECOND;
/// How long the end of the battle stays on screen.
const CURTAIN: u32 = 16;
/// An action that arrives up to this long before its cooldown ends is buffered, because network jitter bunches inputs.
const EAGERNESS: u32 = 4;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    pub seed: Seed,
    pub floor: u8,
    /// The players, indexed by seat.
    pub squad: Vec<Challenger>,
}

pub struct Battle {
    fray: Fray,
    squad: Vec<Challenger>,
    /// The battle's static description, indexed by seat.
    cards: Vec<Arc<BattleCard>>,
    /// The number of steps run. `Combat::now` differs, because it stops while every player is disconnected.
    steps: u32,
    paused_for: u32,
    idle_for: u32,
    ending: Option<Ending>,
    /// The step on which the store committed the result.
    settled: Option<u32>,
}

impl Battle {
    pub fn new(setup: &Setup, content: Arc<Content>) -> Result<Self, SetupError> {
        let floor = Floor::new(setup.floor).filter(|floor| !floor.is_safe()).ok_or(SetupError::Floor(setup.floor))?;
        let fits = |count: usize| (1..=TEAM_SIZE).contains(&count);
        if !fits(setup.squad.len()) || !setup.squad.iter().all(|challenger| fits(challenger.animals.len())) {
            return Err(SetupError::Squad);
        }
        let fray = Fray::new(setup.seed, floor, &setup.squad, content);
        let card = card(floor, &setup.squad, &fray);
        Ok(Self {
            cards: (0..setup.squad.len() as u8).map(|me| Arc::new(BattleCard { me, ..card.clone() })).collect(),
            fray,
            squad: setup.squad.clone(),
            steps: 0,
            paused_for: 0,
            idle_for: 0,
            ending: None,
            settled: None,
        })
    }

    pub fn state(&self, seat: Seat) -> Option<BattleState> {
        let (fray, now) = (&self.fray, self.fray.now);
        let me = fray.players.get(seat.index()).filter(|_| !self.is_over())?;
        let cooldown = |which: Cooldown| (me.ready[which as usize], fray.cooldown(me, which).min(65_535) as u16);
        let figure = |place: u8| {
            let (foe, is_real) = (&fray.foes[fray.behind(place)], fray.figure_of(fray.behind(place)) == place);
            let is_there = is_real || fray.riddle.as_ref().is_some_and(|it| it.has_copies()) && foe.health > 0;
            FoeState {
                health: is_there.then_some(foe.health),
                blow: foe.blow.filter(|_| is_there),
                has_shadow: is_real,
            }
        };
        Some(BattleState {
            tick: now,
            stage: match (self.ending, self.settled) {
                (Some(Ending::Cleared), Some(_)) => BattleStage::Won,
                (Some(_), Some(_)) => BattleStage::Lost,
                (None, _) if now >= fray.resumes => BattleStage::Fighting,
                _ => BattleStage::Lull,
            },
            players: fray.players.iter().map(|player| player.shown.clone()).collect(),
            foes: (0..fray.figures()).map(figure).collect(),
            tell: fray.riddle.as_ref().map(|riddle| (fray.solved as u8, riddle.tell(now, me, &fray.foes[0]))),
            cooldowns: [Cooldown::Attack, Cooldown::Defend, Cooldown::Heal, Cooldown::Use].map(cooldown),
            guard_ticks: fray.content.tower.fight.guard.0 as u8,
            supplies: me.supplies.clone().into(),
        })
    }

    fn obey(&mut self, seat: Seat, input: &Input) {
        let (now, is_on) = (self.fray.now, self.ending.is_none());
        let Some(player) = self.fray.players.get_mut(seat.index()) else { return };
        match *input {
            Input::Connected => player.shown.is_away = false,
            Input::Disconnected => player.shown.is_away = true,
            Input::Settled if !is_on => _ = self.settled.get_or_insert(self.steps),
            Input::GiveUp if is_on => player.ravage(100, Impact::Plain, &mut self.fray.news),
            Input::Act(act) if is_on && now >= player.ready_for(act) => self.act(seat, act),
            Input::Act(act) if is_on && now + EAGERNESS >= player.ready_for(act) => {
                act.cooldown().into_iter().for_each(|cooldown| player.eager[cooldown as usize] = Some(act));
            }
            _ => {}
        }
    }

    fn act(&mut self, seat: Seat, act: Act) {
        if self.fray.act(seat.index(), act) {
            self.idle_for = 0;
        }
    }

    /// Runs buffered actions, enemies and timeouts for one tick. Returns the outcome if the battle has ended.
    fn fight(&mut self, is_attended: bool) -> Option<Ending> {
        if !is_attended {
            self.paused_for += 1;
            return (self.paused_for >= PAUSE).then_some(Ending::Abandoned);
        }
        (self.paused_for, self.idle_for) = (0, self.idle_for + 1);
        for (seat, cooldown) in (0..self.fray.players.len()).flat_map(|seat| [0, 1, 2, 3].map(|it| (seat, it))) {
            let (player, now) = (&mut self.fray.players[seat], self.fray.now);
            let Some(act) = player.eager[cooldown] else { continue };
            // A buffered attack is dropped if a guard raised since then delays it beyond the buffer.
            let ready = player.ready_for(act);
            player.eager[cooldown].take_if(|_| ready <= now || ready > now + EAGERNESS);
            if ready <= now {
                self.act(Seat(seat as u8), act);
            }
        }
        self.fray.stir();
        self.fray
            .outcome()
            .map(|is_won| if is_won { Ending::Cleared } else { Ending::Wiped })
            .or((self.idle_for >= IDLE).then_some(Ending::Abandoned))
    }

    fn verdict(&self, ending: Ending) -> Verdict {
        let account = |(player, challenger): (&Player, &Challenger)| {
            let left = self.fray.content.tower.supply.iter().zip(&player.supplies);
            let spent = left
                .filter_map(|(supply, left)| Some((supply.id.clone(), challenger.supplies.get(&supply.id)? - left)));
            ((0..player.stats.len() as u8).map(|animal| player.wounds(animal)).collect(), spent.collect())
        };
        Verdict { ending, players: self.fray.players.iter().zip(&self.squad).map(account).collect() }
    }

    fn spread_news(&mut self, effects: &mut Effects) {
        let aim = |target| match target {
            Target::Foe(foe) => Target::Foe(self.fray.figure_of(foe.into())),
            animal => animal,
        };
        let happenings = self.fray.news.iter().map(|&happening| match happening {
            Happening::Hurt(target, amount, impact) => Happening::Hurt(aim(target), amount, impact),
            Happening::Healed(target, amount) => Happening::Healed(aim(target), amount),
            other => other,
        });
        let notice =
            |(text, sound): &(String, &str)| Cue::Notice { text: text.clone(), sound: (*sound).into(), rarity: None };
        for cue in happenings.map(Cue::Battle).chain(self.fray.notices.iter().map(notice)) {
            effects.extend((0..self.squad.len() as u8).map(|seat| (Seat(seat), Effect::Cue(cue.clone()))));
        }
        self.fray.news.clear();
        self.fray.notices.clear();
    }
}

fn card(floor: Floor, squad: &[Challenger], fray: &Fray) -> BattleCard {
    let content = &fray.content;
    let animal = |animal: &crate::animal::Animal| {
        let breed = content.breed(&animal.species);
        Combatant { name: breed.name.clone(), art: breed.art.clone(), health: animal.health(content) }
    };
    let team = |it: &Challenger| (it.name.clone(), it.animals.iter().map(|(it, _)| animal(it)).collect());
    let figure = |place| {
        let (kind, health) = (&fray.kinds[fray.behind(place)], fray.foes[fray.behind(place)].most_health);
        Combatant { name: kind.name.clone(), art: kind.art.clone(), health }
    };
    let riddles = fray.kinds[0].riddles.iter();
    BattleCard {
        floor: floor.number(),
        scenery: floor.scenery(content),
        players: squad.iter().map(team).collect(),
        me: 0,
        foes: (0..fray.figures()).map(figure).collect(),
        riddles: riddles.map(|it| protocol::Riddle { sign: it.icon.clone(), words: it.words.clone() }).collect(),
        supplies: content.tower.supply.iter().map(Supply::card).collect(),
    }
}

impl Mode for Battle {
    fn tick_rate(&self) -> u32 {
        A_SECOND
    }

    fn tick(&self) -> u32 {
        self.steps
    }

    fn step(&mut self, inputs: &[(Seat, Input)], effects: &mut Effects) {
        self.steps += 1;
        let is_attended = self.fray.players.iter().any(|player| !player.shown.is_away);
        self.fray.now += u32::from(is_attended);
        inputs.iter().for_each(|(seat, input)| self.obey(*seat, input));
        if self.ending.is_none() {
            self.ending = self.fight(is_attended);
            effects.extend(self.ending.map(|ending| (Seat(0), Effect::Conclude(Box::new(self.verdict(ending))))));
        }
        self.spread_news(effects);
    }

    fn show(&self, seat: Seat) -> Option<Shown> {
        Some(Shown::Battle(self.cards.get(seat.index())?.clone(), self.state(seat)?))
    }

    fn is_over(&self) -> bool {
        self.settled.is_some_and(|step| self.steps >= step + CURTAIN)
    }

    fn digest(&self) -> u64 {
        let Fray { now, dice, players, foes, riddle, .. } = &self.fray;
        digest(&(self.steps, self.ending, now, dice, players, foes, riddle))
    }
}
