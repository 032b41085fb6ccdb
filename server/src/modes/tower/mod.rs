//! The Tower outside its battles: who is on which climb, and the squads' timers. The climbs themselves are in the
//! store.

mod chat_commands;
mod orders;
mod timers;

use std::collections::BTreeMap;
use std::sync::Arc;

use game::modes::tower::BattleResult;
use parking_lot::Mutex;
use protocol::{Channel, CharacterId, RunId, ServerMessage};

use self::timers::{ABSENCE_TIMEOUT_TICKS, SquadTimers};
use crate::instance::persistence::AfterCommit;
use crate::runtime::state::ServerState;
use crate::session::phase::ConnectionRules;
use crate::settings::Settings;
use crate::social::Social;
use crate::social::hooks::SocialHooks;
use crate::social::tick::SocialTicks;
use crate::store::tower::{TowerChange, WipeCooldowns, battles, squads};
use crate::store::{ClimbId, StoreError, Tx};

pub(super) struct Tower {
    cooldowns: WipeCooldowns,
    /// The climb of each player who is in the Tower.
    climbers: Mutex<BTreeMap<CharacterId, ClimbId>>,
    timers: Mutex<SquadTimers>,
}

impl Tower {
    /// The connection rules for a Tower battle, which takes commands but no per-tick buttons. The timeout is short, so
    /// that the battle notices a lost connection before the player loses the fight.
    pub const CONNECTION_RULES: ConnectionRules = ConnectionRules { takes_controls: false, online_timeout_secs: 3 };

    pub fn new(settings: &Settings, is_offline: bool) -> Self {
        let cooldowns = if is_offline {
            WipeCooldowns { wipe_secs: 0, boss_wipe_secs: 0 }
        } else {
            WipeCooldowns { wipe_secs: settings.wipe_wait, boss_wipe_secs: settings.boss_wait }
        };
        Self { cooldowns, climbers: Mutex::default(), timers: Mutex::default() }
    }

    /// Records that a character is on `climb`, and no longer on a team in a run. Also schedules a check for absent
    /// members of its squad.
    pub fn register_climber(&self, social: &mut Social, character: CharacterId, climb: ClimbId) {
        social.set_team(character, None);
        if social.presence.contains(character) {
            self.climbers.lock().insert(character, climb);
        }
        self.timers.lock().record_presence_change(climb, social.now());
    }

    pub fn commit_battle(
        self: &Arc<Self>,
        tx: &Tx,
        run: RunId,
        result: &BattleResult,
    ) -> Result<AfterCommit, StoreError> {
        let change = battles::commit_result(tx, run, result, self.cooldowns)?;
        let tower = self.clone();
        Ok(Some(Box::new(move |social: &Social| tower.apply_change(social, &change))))
    }

    /// Notifies the players affected by a committed change, and restarts the squad's idle timer.
    fn apply_change(&self, social: &Social, change: &TowerChange) {
        let presence = &social.presence;
        presence.mark_profiles_dirty(&change.affected);
        if let Some((host, guest)) = change.invitation {
            presence.mark_profiles_dirty(&[guest]);
            // A guest normally sees invitations on the Tower card, which is not sent during a match. So a guest who is
            // outside the town is also sent a message.
            if !presence.is_in_town(guest) {
                presence.send([guest], &ServerMessage::SquadInvitation(presence.name(host).into()));
            }
        }
        if let Some(climb) = change.active_climb {
            self.timers.lock().record_activity(climb, social.now());
        }
    }

    /// Fires the timers that are due, and reschedules any whose job fails.
    pub async fn fire_timers(&self, server: &ServerState) {
        let now = server.social.lock().now();
        let idle_squads = self.timers.lock().take_idle(now);
        // The idle timeout does not apply offline, where no other player is kept waiting.
        if !server.is_offline {
            let cooldowns = self.cooldowns;
            for climb in idle_squads {
                if !run_timer_job(server, move |tx| battles::handle_idle_timeout(tx, climb, cooldowns)).await {
                    self.timers.lock().retry_idle(climb, now);
                }
            }
        }

        let due_squads = self.timers.lock().take_presence_checks(now);
        for climb in due_squads {
            let present = self.present_members(&server.social.lock(), climb);
            if !run_timer_job(server, move |tx| squads::handle_absent_members(tx, climb, &present)).await {
                self.timers.lock().retry_presence_check(climb, now);
            }
        }
    }

    /// Returns the squad's members who are connected, or only briefly disconnected.
    fn present_members(&self, social: &Social, climb: ClimbId) -> Vec<CharacterId> {
        let mut members = self.members(climb);
        members.retain(|&member| !social.presence.is_absent(member, ABSENCE_TIMEOUT_TICKS, social.now()));
        members
    }

    fn members(&self, climb: ClimbId) -> Vec<CharacterId> {
        self.climbers.lock().iter().filter(|&(_, &theirs)| theirs == climb).map(|(&member, _)| member).collect()
    }

    fn climb_of(&self, character: CharacterId) -> Option<ClimbId> {
        self.climbers.lock().get(&character).copied()
    }
}

/// Runs a timer's store job, and refreshes the profiles of the characters that it returns. Returns whether it
/// succeeded.
async fn run_timer_job(
    server: &ServerState,
    job: impl FnOnce(&Tx) -> Result<Vec<CharacterId>, StoreError> + Send + 'static,
) -> bool {
    let affected = server.store.call(job).await;
    match &affected {
        Ok(affected) => server.social.lock().presence.mark_profiles_dirty(affected),
        Err(error) => tracing::error!("{error}"),
    }
    affected.is_ok()
}

impl SocialHooks for Tower {
    fn on_disconnect(&self, character: CharacterId, now: SocialTicks) {
        if let Some(climb) = self.climb_of(character) {
            self.timers.lock().record_presence_change(climb, now);
        }
    }

    fn on_quit(&self, character: CharacterId, now: SocialTicks) {
        if let Some(climb) = self.climb_of(character) {
            self.timers.lock().schedule_presence_check(climb, now);
        }
    }

    fn on_remove(&self, character: CharacterId) {
        self.climbers.lock().remove(&character);
    }

    fn on_team_set(&self, character: CharacterId) {
        self.climbers.lock().remove(&character);
    }

    fn chat_recipients(&self, speaker: CharacterId, channel: Channel) -> Option<Vec<CharacterId>> {
        match channel {
            Channel::Team => self.climb_of(speaker).map(|climb| self.members(climb)),
            Channel::Tower => {
                let climbers = self.climbers.lock();
                Some(climbers.keys().copied().filter(|&climber| climber != speaker).chain([speaker]).collect())
            }
            Channel::Everyone | Channel::World => None,
        }
    }

    fn location_name(&self, character: CharacterId) -> Option<&'static str> {
        self.climb_of(character).map(|_| "tower")
    }
}
