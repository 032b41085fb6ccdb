//! Applies a tick's inputs: connections, confirmations from the store, and commands from menus.

use protocol::{Command, RunOutcome};

use super::interact::InteractContext;
use super::outcome::OutcomeContext;
use crate::mode::{Effects, Input, Seat};
use crate::modes::dungeon::MAX_HEROES;
use crate::modes::dungeon::combat::lag_compensation::LaggedControls;
use crate::modes::dungeon::hero::{HeroState, team};
use crate::modes::dungeon::objective::Objective;
use crate::modes::dungeon::world::World;

/// The buttons that each seat sent in one server tick: usually one tick's, and two if the hero is catching up.
pub(crate) type SeatControls = [[Option<LaggedControls>; 2]; MAX_HEROES];

/// Applies every input except button presses, which it returns.
pub(crate) fn apply(
    world: &mut World,
    objective: &mut dyn Objective,
    inputs: &[(Seat, Input)],
    effects: &mut Effects,
) -> SeatControls {
    let mut seat_controls: SeatControls = [[None; 2]; MAX_HEROES];
    for &(seat, ref input) in inputs {
        let Some(hero) = world.heroes.get_mut(seat.index()) else { continue };
        match input {
            &Input::Controls { controls, lag } => {
                if let Some(free) = seat_controls[seat.index()].iter_mut().find(|slot| slot.is_none()) {
                    *free = Some(LaggedControls { controls, lag });
                }
            }
            Input::Connected => hero.player.disconnected_since = None,
            Input::Disconnected => {
                hero.player.disconnected_since.get_or_insert(world.sim.now);
            }
            Input::ResultCommitted => {
                objective.on_result_committed(seat, effects);
                OutcomeContext { world, objective, effects }.reveal_ending(seat);
            }
            Input::SaleCommitted(_) | Input::Command(_) | Input::Chain(_) if objective.is_decided() => {}
            &Input::SaleCommitted(id) => InteractContext::new(world, seat, effects).complete_sale(id),
            Input::Command(command) => apply_command(world, objective, seat, command, effects),
            &Input::Chain(event) => objective.on_chain_event(event, world, effects),
            Input::Extract if hero.is_playing() => {
                OutcomeContext { world, objective, effects }.end_run(seat, RunOutcome::Extracted);
            }
            Input::Extract | Input::Join(_) => {}
        }
    }
    seat_controls
}

fn apply_command(
    world: &mut World,
    objective: &mut dyn Objective,
    seat: Seat,
    command: &Command,
    effects: &mut Effects,
) {
    let hero = &mut world.heroes[seat.index()];
    let is_spectating = matches!(hero.state, HeroState::Spectating(_));
    match *command {
        Command::GiveUp if hero.is_playing() => OutcomeContext { world, objective, effects }.give_up(seat),
        Command::Ping(kind) if hero.is_playing() => team::ping(&mut world.heroes, seat, kind, world.sim.now, effects),
        Command::SpectateNext if is_spectating => OutcomeContext { world, objective, effects }.spectate_next(seat),
        Command::StopSpectating if is_spectating => OutcomeContext { world, objective, effects }.leave(seat),
        Command::Search if hero.is_up() => hero.player.is_searching = true,
        Command::Wear(id) if hero.is_up() => {
            hero.inventory.equip(id);
            hero.recompute_stats(&world.rules.content);
        }
        Command::TakeAndWear(id) if hero.is_up() => InteractContext::new(world, seat, effects).take_and_wear(id),
        Command::ChooseBoon(number) if hero.is_up() => hero.choose_boon(number, &world.rules.content, effects),
        Command::Consume(number) if hero.is_up() => hero.attacks.queued_consumable = Some(number),
        Command::Drop(id) if hero.is_up() => InteractContext::new(world, seat, effects).drop_item(id),
        Command::Take(id) if hero.is_up() => InteractContext::new(world, seat, effects).take_item(id),
        Command::Sell(id) if hero.is_up() => InteractContext::new(world, seat, effects).sell(id),
        _ => {}
    }
}
