//! `TowerRefusal`: each reason that a Tower order is rejected, with the words that the player sees.

use crate::store::refusal::StoreRefusal;

#[derive(Debug, thiserror::Error)]
pub enum TowerRefusal {
    // Where the player is.
    #[error("Finish the fight first.")]
    InBattle,
    #[error("Leave the Tower first.")]
    AlreadyInside,
    #[error("That can only be done in the Tower.")]
    NotInside,
    #[error("That must wait for a safe floor.")]
    NotOnSafeFloor,
    #[error("You are on a safe floor already.")]
    AlreadyOnSafeFloor,
    #[error("There is nothing above the summit.")]
    AtSummit,
    #[error("That run is over.")]
    ClimbOver,
    #[error("You are in no such run.")]
    NotInClimb,

    // Squads.
    #[error("Only the leader can do that.")]
    NotLeader,
    #[error("No squad has that code.")]
    NoSuchCode,
    #[error("The Tower is full. Try again later.")]
    NoFreeCode,
    #[error("You are in a squad already. Quit it first.")]
    AlreadyInSquad,
    #[error("Nobody has that name.")]
    NoSuchInvitee,
    #[error("They are in the squad already.")]
    InviteeInSquad,
    #[error("Nobody else of that name is in the squad.")]
    NoSuchMember,
    #[error("A solo run takes nobody else.")]
    SoloClimb,
    #[error("A squad can only be joined on floor 1.")]
    ClimbStarted,
    #[error("The squad is full.")]
    SquadFull,
    #[error("{name}'s animals must rest for {seconds} s more.")]
    WipeCooldown { name: String, seconds: u32 },
    #[error("Waiting for {}.", names.join(" and "))]
    MembersNotReady { names: Vec<String> },

    // Animals.
    #[error("You do not have that animal.")]
    NoSuchAnimal,
    #[error("A team has three places.")]
    NoSuchTeamSlot,
    #[error("A team needs at least one animal.")]
    TeamWouldBeEmpty,
    #[error("An animal can only hold a weapon from your stash.")]
    NotAStashedWeapon,
    #[error("It has learnt all that it can. A rarer animal goes further.")]
    FullyTrained,
    #[error("Take it out of the team first.")]
    AnimalInTeam,

    // The shop and crates.
    #[error("The shop does not sell that.")]
    NoSuchSupply,
    #[error("You have none of those.")]
    SupplyNotOwned,
    #[error("That would not help this animal.")]
    SupplyWouldNotHelp,
    #[error("You can carry {max} of those.")]
    SatchelFull { max: u8 },
    #[error("You need {shortfall} more tokens.")]
    NotEnoughTokens { shortfall: i64 },
    #[error("There is no such crate.")]
    NoSuchCrate,
    #[error("You have no {name}.")]
    CrateNotOwned { name: String },
    #[error("Your stable is full. Set an animal free first.")]
    StableFull,
    #[error("Your stash is full. Make room in town first.")]
    StashFull,
}

impl From<TowerRefusal> for StoreRefusal {
    fn from(refusal: TowerRefusal) -> Self {
        Self::other(refusal)
    }
}
