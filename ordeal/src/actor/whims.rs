//! The random policy that chooses an idle test client's next action. Each client has a partner for parties, Tower runs
//! and arena matches.

use game::chance::Dice;
use protocol::{
    ArenaOrder, ClientMessage, Company, Goods, ItemCard, Landing, PartyOrder, Prospect, Request, Slot, TowerOrder,
};

use crate::model::Statement;

pub(super) enum Whim {
    Ask(Request),
    Say(ClientMessage),
}

pub(super) struct Mind<'a> {
    pub statement: &'a Statement,
    pub company: &'a Company,
    pub partner: &'a str,
    pub dice: &'a mut Dice,
}

fn in_the_tower(order: TowerOrder) -> Option<Whim> {
    Some(Whim::Ask(Request::Tower(order)))
}

fn in_the_arena(order: ArenaOrder) -> Option<Whim> {
    Some(Whim::Say(ClientMessage::Arena(order)))
}

fn in_the_party(order: PartyOrder) -> Option<Whim> {
    Some(Whim::Say(ClientMessage::Party(order)))
}

impl Mind<'_> {
    pub fn whim(mut self) -> Option<Whim> {
        let Statement { profile, tower } = self.statement;
        if let Some(landing) = &tower.landing {
            return self.climb(landing);
        }
        if profile.stash.len() > 25 {
            return Some(Whim::Ask(Request::Sell(profile.stash.iter().take(10).map(|item| item.id).collect())));
        }
        if let Some(answer) = self.answer_the_partner() {
            return Some(answer);
        }
        let partner = self.partner.to_owned();
        match self.dice.below(100) {
            ..55 => self.errand().map(Whim::Ask),
            55..70 => self.stable().and_then(in_the_tower),
            70..78 => {
                let open = profile.portals.iter().filter(|portal| portal.barred.is_none());
                let entries: Vec<_> = open.flat_map(|portal| &portal.entries).collect();
                self.dice.pick(&entries).map(|card| Whim::Ask(Request::Enter(card.entry.clone())))
            }
            78..80 => in_the_tower(TowerOrder::Enter { solo: self.dice.percent(40) }),
            80 | 81 => in_the_arena(ArenaOrder::Host),
            82..85 => in_the_arena(ArenaOrder::Join(partner)),
            85..93 if self.company.party.is_empty() => in_the_party(PartyOrder::Invite(partner)),
            85 => in_the_party(PartyOrder::Spar(self.dice.percent(50))),
            86 if self.dice.percent(30) => in_the_party(PartyOrder::Leave),
            _ => None,
        }
    }

    fn answer_the_partner(&mut self) -> Option<Whim> {
        let Company { invitations, queue, tent, .. } = self.company;
        let Statement { profile, tower } = self.statement;
        if self.dice.percent(30) {
            None
        } else if let Some(host) = invitations.first() {
            in_the_party(PartyOrder::Accept(host.name.clone()))
        } else if let Some(queue) = queue {
            Some(Whim::Ask(Request::Enter(queue.entry.clone())))
        } else if let Some((_, code)) = tower.invitations.first() {
            let is_taken = tower.climbs.iter().any(|climb| !climb.is_solo);
            in_the_tower(if is_taken { TowerOrder::Quit { solo: false } } else { TowerOrder::Join(code.clone()) })
        } else {
            let is_host = tent.as_ref()?.members[0].0.id == profile.character.id;
            match self.dice.below(10) {
                0 => in_the_arena(ArenaOrder::Leave),
                1 if is_host => in_the_arena(ArenaOrder::Start),
                _ if is_host => in_the_arena(ArenaOrder::Turn(0, true)),
                _ => None,
            }
        }
    }

    /// Chooses an action between Tower battles. A ready member does nothing but unready, since a battle could start
    /// between a request and its answer.
    fn climb(&mut self, Landing { climb, prospect, .. }: &Landing) -> Option<Whim> {
        let place = climb.members.iter().position(|member| member.name == self.statement.profile.character.name)?;
        let leads = place == usize::from(climb.leader);
        in_the_tower(match self.dice.below(20) {
            0 if climb.members[place].is_ready => TowerOrder::Ready(false),
            _ if climb.members[place].is_ready => return None,
            0 => TowerOrder::Quit { solo: climb.is_solo },
            1 if *prospect == Prospect::Rest => TowerOrder::StepOut,
            ..14 if !climb.is_solo && climb.members.len() == 1 && climb.floor == 1 => {
                TowerOrder::Invite(self.partner.into())
            }
            1..10 => self.stable()?,
            _ if leads => TowerOrder::Advance,
            _ => TowerOrder::Ready(true),
        })
    }

    fn errand(&mut self) -> Option<Request> {
        let (profile, dice) = (&self.statement.profile, &mut *self.dice);
        let (market, stashed) = (&profile.market, dice.pick(&profile.stash).map(|item| item.id));
        let worn = dice.pick(&profile.worn)?.id;
        Some(match dice.below(17) {
            ..5 => Request::Wear(stashed?),
            5 => Request::TakeOff(worn),
            6 => Request::Discard(stashed?),
            7 => Request::Sell(vec![stashed?]),
            8 | 9 => Request::Give { item: stashed?, to: self.partner.into() },
            10 => Request::Buy(dice.pick(&market.wares)?.id.clone()),
            11 => Request::Buy(market.wares.iter().find(|it| matches!(it.goods, Goods::Potion { .. }))?.id.clone()),
            12 => Request::Deposit(dice.below(90)),
            13 => Request::Withdraw(dice.below(60)),
            14 => Request::Forge { item: worn, slot: 0, recipe: dice.pick(&market.recipes)?.id.clone() },
            15 => Request::BuyBack(dice.pick(&market.sold)?.id),
            _ => Request::Claim(dice.pick(&market.bounties)?.id),
        })
    }

    fn stable(&mut self) -> Option<TowerOrder> {
        let (Statement { profile, tower }, dice) = (self.statement, &mut *self.dice);
        let weapons: Vec<&ItemCard> = profile.stash.iter().filter(|item| item.slot == Slot::Weapon).collect();
        let animal = dice.pick(&tower.animals)?.id;
        Some(match dice.below(7) {
            0 => TowerOrder::Exchange,
            1 => TowerOrder::Buy(dice.pick(&tower.supplies)?.0.id.clone()),
            2 | 3 => TowerOrder::Open(tower.crates.iter().find(|card| card.held > 0)?.id.clone()),
            4 => TowerOrder::Arm(animal, dice.pick(&weapons).map(|item| item.id)),
            5 => TowerOrder::Train(animal),
            _ => TowerOrder::Release(animal),
        })
    }
}
