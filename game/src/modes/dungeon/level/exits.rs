//! A level's exits, with their locks, and its stairs.

use protocol::{Archetype, ExitLock, Glow, KnownExit, PIXEL, Point, Role, Thing, UsePrompt};

use crate::core::digest::StateHasher;
use crate::modes::dungeon::world::{Digest, SimContext, digest_fields};

/// The distance from an exit's centre within which an extracting hero must stay, in world units.
pub(crate) const EXIT_RADIUS: i32 = 22 * PIXEL;
const AWAKE_GLOW: Glow = Glow { colour: [40, 130, 160], radius: 5, flicker: false };
const ASLEEP_GLOW: Glow = Glow { colour: [20, 44, 64], radius: 3, flicker: false };

#[derive(Clone, Debug)]
pub(crate) struct Exit {
    pub thing: Thing,
    state: ExitState,
    lock: Option<ExitLock>,
    /// The tick on which the exit closes, once the cave-ins have been scheduled.
    pub closes_at: Option<u32>,
    /// The tick from which an extraction here draws another wave of enemies.
    pub next_wave_at: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ExitState {
    /// The time at which exits open has not come.
    Asleep,
    Awake,
    Closed,
}

digest_fields!(Exit { thing, state, lock, closes_at, next_wave_at });

impl Digest for ExitState {
    fn add_to(&self, hasher: &mut StateHasher) {
        hasher.number(*self as u8);
    }
}

impl Digest for ExitLock {
    fn add_to(&self, hasher: &mut StateHasher) {
        match *self {
            Self::Key => hasher.number(0),
            Self::Toll(crux) => hasher.number(1).number(crux),
            Self::Lever => hasher.number(2),
        };
    }
}

impl Exit {
    pub fn new(at: Point, sim: &mut SimContext) -> Self {
        let thing = sim.spawn(exit_archetype(ExitState::Asleep, None), at);
        Self { thing, state: ExitState::Asleep, lock: None, closes_at: None, next_wave_at: 0 }
    }

    pub fn lock(&self) -> Option<ExitLock> {
        self.lock
    }

    pub fn is_closed(&self) -> bool {
        self.state == ExitState::Closed
    }

    /// Returns whether a hero can extract here, now or once the exits open.
    pub fn is_usable(&self) -> bool {
        !self.is_closed() && self.lock.is_none()
    }

    pub fn set_lock(&mut self, lock: Option<ExitLock>, sim: &mut SimContext) {
        self.lock = lock;
        self.show(sim);
    }

    pub fn wake(&mut self, sim: &mut SimContext) {
        if self.state == ExitState::Asleep {
            self.state = ExitState::Awake;
            self.show(sim);
        }
    }

    pub fn close(&mut self, sim: &mut SimContext) {
        self.state = ExitState::Closed;
        self.set_lock(None, sim);
    }

    /// Returns what a hero who has found the exit knows of it, or `None` once it has closed.
    pub fn known(&self) -> Option<KnownExit> {
        (!self.is_closed()).then(|| KnownExit {
            tile: self.thing.position.tile(),
            lock: self.lock,
            closes_at: self.closes_at,
        })
    }

    fn show(&mut self, sim: &mut SimContext) {
        self.thing.archetype = sim.archetypes.intern(exit_archetype(self.state, self.lock));
        self.thing.pose_tick = sim.now;
    }
}

fn exit_archetype(state: ExitState, lock: Option<ExitLock>) -> Archetype {
    let prompt = |verb, detail: &str| Some(UsePrompt::activate(verb).with_detail(detail));
    let (art, glow, prompt) = match (state, lock) {
        (ExitState::Closed, _) => ("exit.ruined", None, None),
        (_, Some(ExitLock::Key)) => ("exit.key", Some(ASLEEP_GLOW), prompt("Unlock", "It takes the vault's key.")),
        (_, Some(ExitLock::Toll(crux))) => {
            ("exit.toll", Some(ASLEEP_GLOW), prompt("Pay", &format!("{crux} Crux opens it for everyone.")))
        }
        (_, Some(ExitLock::Lever)) => {
            ("exit.lever", Some(ASLEEP_GLOW), prompt("Try", "A lever nearby lifts the bars."))
        }
        (ExitState::Awake, None) => ("exit.open", Some(AWAKE_GLOW), None),
        (ExitState::Asleep, None) => ("exit.closed", Some(ASLEEP_GLOW), None),
    };
    Archetype { name: "Exit".into(), glow, prompt, ..Archetype::new(art, Role::Exit) }
}

/// Returns the archetype of the stairs. `detail` is the second line of their prompt.
pub(super) fn stairs_archetype(detail: &str) -> Archetype {
    Archetype {
        name: "Stairs".into(),
        prompt: Some(UsePrompt::activate("Descend").with_detail(detail)),
        ..Archetype::new("stairs", Role::Stairs)
    }
}
