//! The random policy that chooses an idle test client's next action. Each client has a partner for parties, Tower
//! climbs and arena matches.

use game::core::rng::Rng;
use protocol::{
    ArenaOrder, ClientMessage, GEAR_SETS, Goods, ItemCard, Landing, LandingKind, PartyOrder, Profile, Request,
    RunChoice, Slot, SocialState, SquadInvitation, TowerOrder,
};

use crate::model::ShownState;

pub(super) enum Action {
    Request(Request),
    Send(ClientMessage),
}

pub(super) struct Policy<'a> {
    pub state: &'a ShownState,
    pub social: &'a SocialState,
    pub partner: &'a str,
    pub rng: &'a mut Rng,
}

fn tower_action(order: TowerOrder) -> Option<Action> {
    Some(Action::Request(Request::Tower(order)))
}

fn arena_action(order: ArenaOrder) -> Option<Action> {
    Some(Action::Send(ClientMessage::Arena(order)))
}

fn party_action(order: PartyOrder) -> Option<Action> {
    Some(Action::Send(ClientMessage::Party(order)))
}

impl Policy<'_> {
    pub fn choose_action(mut self) -> Option<Action> {
        let ShownState { profile, tower } = self.state;
        if let Some(landing) = &tower.landing {
            return self.choose_landing_action(landing);
        }
        if profile.stash.len() > 25 {
            return Some(Action::Request(Request::Sell(profile.stash.iter().take(10).map(|item| item.id).collect())));
        }
        if let Some(answer) = self.respond_to_partner() {
            return Some(answer);
        }
        let partner = self.partner.to_owned();
        match self.rng.below(100) {
            ..40 => self.choose_town_request().map(Action::Request),
            40..55 => self.choose_campaign_request().map(Action::Request),
            55..70 => self.choose_animal_order().and_then(tower_action),
            70..78 => {
                let open = profile.portals.iter().filter(|portal| portal.blocker.is_none());
                let entries: Vec<_> = open.flat_map(|portal| &portal.choices).collect();
                let place = self.rng.pick(&profile.places).map(|place| place.id.clone());
                let choice = RunChoice { place, ..self.rng.pick(&entries)?.choice.clone() };
                Some(Action::Request(Request::JoinQueue(choice)))
            }
            78..80 => tower_action(TowerOrder::Enter { solo: self.rng.percent(40) }),
            80 | 81 => arena_action(ArenaOrder::Host),
            82..85 => arena_action(ArenaOrder::Join(partner)),
            85..93 if self.social.party.is_empty() => party_action(PartyOrder::Invite(partner)),
            85 => party_action(PartyOrder::Spar(self.rng.percent(50))),
            86 if self.rng.percent(30) => party_action(PartyOrder::Leave),
            _ => None,
        }
    }

    fn respond_to_partner(&mut self) -> Option<Action> {
        let SocialState { invitations, queue, lobby, .. } = self.social;
        let ShownState { profile, tower } = self.state;
        if self.rng.percent(30) {
            None
        } else if let Some(host) = invitations.first() {
            party_action(PartyOrder::Accept(host.name.clone()))
        } else if let Some(queue) = queue {
            Some(Action::Request(Request::JoinQueue(queue.choice.clone())))
        } else if let Some(SquadInvitation { code, .. }) = tower.invitations.first() {
            let is_in_squad = tower.climbs.iter().any(|climb| !climb.is_solo);
            tower_action(if is_in_squad { TowerOrder::Quit { solo: false } } else { TowerOrder::Join(code.clone()) })
        } else {
            let is_host = lobby.as_ref()?.members[0].character.id == profile.character.id;
            match self.rng.below(10) {
                0 => arena_action(ArenaOrder::Leave),
                1 if is_host => arena_action(ArenaOrder::Start),
                _ if is_host => arena_action(ArenaOrder::CycleSetting { index: 0, forwards: true }),
                _ => None,
            }
        }
    }

    /// Chooses an action between Tower battles. A member who is marked ready does nothing but clear that mark, because
    /// otherwise the leader could start a battle between one of its requests and the answer.
    fn choose_landing_action(&mut self, Landing { climb, kind, .. }: &Landing) -> Option<Action> {
        let index = climb.members.iter().position(|member| member.name == self.state.profile.character.name)?;
        let is_leader = index == usize::from(climb.leader);
        tower_action(match self.rng.below(20) {
            0 if climb.members[index].is_ready => TowerOrder::Ready(false),
            _ if climb.members[index].is_ready => return None,
            0 => TowerOrder::Quit { solo: climb.is_solo },
            1 if *kind == LandingKind::SafeFloor => TowerOrder::ReturnToTown,
            ..14 if !climb.is_solo && climb.members.len() == 1 && climb.floor == 1 => {
                TowerOrder::Invite(self.partner.into())
            }
            1..10 => self.choose_animal_order()?,
            _ if is_leader => TowerOrder::StartBattle,
            _ => TowerOrder::Ready(true),
        })
    }

    fn choose_town_request(&mut self) -> Option<Request> {
        let profile = &self.state.profile;
        let rng = &mut *self.rng;
        let market = &profile.market;
        let stashed = rng.pick(&profile.stash).map(|item| item.id);
        let worn = rng.pick(&profile.worn)?.id;
        Some(match rng.below(21) {
            ..5 => Request::Wear(stashed?),
            5 => Request::TakeOff(worn),
            6 => Request::Discard(stashed?),
            7 => Request::Sell(vec![stashed?]),
            8 | 9 => Request::Give { item: stashed?, to: self.partner.into() },
            10 => Request::Buy(rng.pick(&market.wares)?.id.clone()),
            11 => Request::Buy(market.wares.iter().find(|it| matches!(it.goods, Goods::Potion { .. }))?.id.clone()),
            12 => Request::Deposit(rng.below(90)),
            13 => Request::Withdraw(rng.below(60)),
            14 => Request::Forge { item: worn, slot: 0, recipe: rng.pick(&market.recipes)?.id.clone() },
            15 => Request::BuyBack(rng.pick(&market.sold)?.id),
            16 => Request::SaveGearSet(rng.below(GEAR_SETS as u32) as u8),
            17 => Request::WearAll(rng.pick(&profile.gear_sets)?.clone()),
            18 => Request::ChooseAbility(rng.pick(&profile.abilities)?.id.clone()),
            19 => {
                let consumables = market.wares.iter().filter(|it| matches!(it.goods, Goods::Consumable(_)));
                Request::Buy(rng.pick(&Vec::from_iter(consumables))?.id.clone())
            }
            _ => Request::ClaimBounty(rng.pick(&market.bounties)?.id),
        })
    }

    /// Chooses any quest, reward or upgrade, whether or not it is due, so that repeats are tried too.
    fn choose_campaign_request(&mut self) -> Option<Request> {
        let Profile { campaign, market, .. } = &self.state.profile;
        let rng = &mut *self.rng;
        Some(match rng.below(8) {
            0 => Request::AcceptQuest(rng.pick(&campaign.quests)?.id.clone()),
            1 | 2 => Request::FinishQuest(campaign.quests.first()?.id.clone()),
            3 => Request::FinishQuest(rng.pick(&campaign.quests)?.id.clone()),
            4 => Request::CollectRewards,
            // The model does not know of the upgrade that eases a death, which costs more than these.
            5 => Request::Build(rng.pick(campaign.upgrades.get(..5)?)?.id.clone()),
            6 => Request::Buy(rng.pick(&market.stock)?.id.clone()),
            _ => Request::ChooseAugment(rng.percent(50)),
        })
    }

    fn choose_animal_order(&mut self) -> Option<TowerOrder> {
        let ShownState { profile, tower } = self.state;
        let rng = &mut *self.rng;
        let weapons: Vec<&ItemCard> = profile.stash.iter().filter(|item| item.slot == Slot::Weapon).collect();
        let animal = rng.pick(&tower.animals)?.id;
        Some(match rng.below(7) {
            0 => TowerOrder::Exchange,
            1 => TowerOrder::Buy(rng.pick(&tower.supplies)?.card.id.clone()),
            2 | 3 => TowerOrder::OpenCrate(tower.crates.iter().find(|card| card.owned > 0)?.id.clone()),
            4 => TowerOrder::SetWeapon(animal, rng.pick(&weapons).map(|item| item.id)),
            5 => TowerOrder::Train(animal),
            _ => TowerOrder::Release(animal),
        })
    }
}
