//! The summary of the client's state that a script can print.

use protocol::TILE;
use serde::Serialize;

use super::App;
use crate::screens::ScreenId;

/// The JSON that a script's `state` line prints. Keys may be added, but never renamed or removed.
#[derive(Debug, Serialize)]
pub struct ScriptState<'a> {
    pub screen: ScreenId,
    pub name: Option<&'a str>,
    pub crux: Option<u64>,
    pub aether: Option<u64>,
    pub credits: Option<u64>,
    /// The hero's health, in a run.
    pub health: Option<u16>,
    /// The ids of the worn and stashed items.
    pub items: Vec<i64>,
    /// The hero's position, in tiles east and south.
    pub position: Option<[f32; 2]>,
    pub text: Vec<&'a str>,
}

impl App {
    pub fn script_state(&self) -> ScriptState<'_> {
        let session = &self.context.session;
        let position = self.context.world.body().position;
        let profile = session.profile.as_ref();
        let worn_in_run = session.in_run().then(|| &session.replica().loadout().worn);
        let items =
            profile.into_iter().flat_map(|profile| worn_in_run.unwrap_or(&profile.worn).iter().chain(&profile.stash));
        ScriptState {
            screen: self.screen(),
            name: profile.map(|profile| profile.character.name.as_str()),
            crux: profile.map(|profile| profile.crux),
            aether: profile.map(|profile| profile.aether),
            credits: profile.map(|profile| profile.credits),
            health: session.replica().status().run.as_ref().filter(|_| session.in_run()).map(|run| run.health.current),
            items: items.map(|item| item.id.0).collect(),
            position: session.phase.is_world().then(|| [position.x, position.y].map(|at| at as f32 / TILE as f32)),
            text: self.draw_list.strings().collect(),
        }
    }
}
