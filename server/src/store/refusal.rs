//! `StoreRefusal`: each reason that the store rejects a request, with the words that the player sees.

use std::error::Error;
use std::sync::Arc;

use protocol::Currency;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreRefusal {
    // Accounts and characters.
    #[error("A device can be logged in to {max} accounts at most.")]
    TooManyAccounts { max: usize },
    #[error("This device has been logged out, because the password was changed on another.")]
    LoggedOut,
    #[error("{}", ban_message(reason))]
    Banned { reason: String },
    #[error("This server has no such class or look.")]
    NoSuchClass,
    #[error("An account has at most {max} characters.")]
    TooManyCharacters { max: usize },
    #[error("You can delete {max} characters in a week.")]
    TooManyDeletions { max: usize },
    #[error("This device has no such character.")]
    NotOwnCharacter,
    #[error("That character is in a run, or waiting for one. That must end first.")]
    CharacterInRun,
    #[error("That character has been deleted.")]
    CharacterDeleted,
    #[error("This character has been deleted.")]
    PlayedCharacterDeleted,
    #[error("That character has not been deleted in the last week.")]
    NotRecentlyDeleted,
    #[error("{reason}")]
    InvalidName { reason: String },
    #[error("The name {name} is taken. Choose another.")]
    NameTaken { name: String },

    // Admin commands.
    #[error("no character is called {name:?}")]
    NoSuchCharacter { name: String },
    #[error("no character called {name:?} has been deleted")]
    NoSuchDeletedCharacter { name: String },
    #[error("the catalogue has no cosmetic {id:?}; `blackthorn-server content --json` lists the ids")]
    NotInCatalogue { id: String },
    #[error("that account has no grant of {id:?} from an admin")]
    NoSuchGrant { id: String },

    // Runs and queues.
    #[error("That can only be done in town.")]
    NotInTown,
    #[error("Leave the queue first.")]
    InQueue,
    #[error("This server has no such run.")]
    NoSuchRun,
    #[error("The portals no longer lead there. Choose another place.")]
    PlaceNotOnOffer,
    #[error("Your stash is over by {surplus}. Sell or discard something first.")]
    StashOverfull { surplus: usize },

    // Currency.
    #[error("You cannot afford that.")]
    CannotAfford,
    #[error("You cannot hold any more.")]
    BalanceOverflow,
    #[error("You need {shortfall} more {}.", currency.name())]
    NotEnough { currency: Currency, shortfall: i64 },

    // Items.
    #[error("You do not have that item there.")]
    ItemNotHeld,
    #[error("That item is locked. Unlock it first.")]
    ItemLocked,
    #[error("The starter kit stays on until you wear something better.")]
    StarterKitStaysOn,
    #[error("Your stash is full. Sell something first.")]
    StashFull,
    #[error("Your belt is full.")]
    BeltFull,
    #[error("Your pouch is full.")]
    PouchFull,
    #[error("There is no such gear set.")]
    NoSuchGearSet,

    // The town's vendors.
    #[error("The trader does not sell that.")]
    NoSuchWare,
    #[error("That can no longer be bought back.")]
    BuybackExpired,
    #[error("The fee would take all of that.")]
    DepositTooSmall,
    #[error("The forge has no such recipe.")]
    NoSuchRecipe,
    #[error("That item has no such augment slot.")]
    NoSuchAugmentSlot,
    #[error("Your class has no such perk.")]
    NoSuchPerk,
    #[error("That perk comes at level {level}.")]
    LevelTooLowForPerk { level: u8 },
    #[error("Your class has no such ability.")]
    NoSuchAbility,
    #[error("That ability comes at level {level}.")]
    LevelTooLowForAbility { level: u8 },
    #[error("That bounty is no longer on the board.")]
    NoSuchBounty,
    #[error("That bounty has been paid.")]
    BountyClaimed,
    #[error("That bounty is not done yet.")]
    BountyIncomplete,
    #[error("There is no reroll to choose about.")]
    NoReroll,
    #[error("The Tailor has no such thing.")]
    NoSuchCosmetic,
    #[error("That is not made for your class.")]
    CosmeticDoesNotFit,
    #[error("You have not unlocked that.")]
    CosmeticLocked,

    // The campaign.
    #[error("You have no such quest.")]
    NoSuchQuest,
    #[error("That quest is not on offer.")]
    QuestNotOffered,
    #[error("That quest is not done yet.")]
    QuestIncomplete,
    #[error("You have had that already.")]
    AlreadyGranted,
    #[error("There is nothing to collect.")]
    NothingToCollect,
    #[error("There is no such upgrade.")]
    NoSuchUpgrade,
    #[error("Build the {name} first.")]
    UpgradeNeeds { name: String },
    #[error("This way is shut, until the story opens it.")]
    PortalClosed,
    #[error("Vows and the daily run come after the story's end.")]
    ChallengesClosed,
    #[error("There is no such vow.")]
    NoSuchVow,

    #[error("{0}")]
    Other(OtherRefusal),
}

/// A value of another refusal enum: a mode's, or the server's. Its type is erased, so that this module does not depend
/// on theirs.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct OtherRefusal(Arc<dyn Error + Send + Sync>);

/// Two refusals are equal if the player would see the same words.
impl PartialEq for OtherRefusal {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

impl Eq for OtherRefusal {}

impl StoreRefusal {
    pub(crate) fn other(refusal: impl Error + Send + Sync + 'static) -> Self {
        Self::Other(OtherRefusal(Arc::new(refusal)))
    }
}

/// Returns the message that a banned player sees.
pub fn ban_message(reason: &str) -> String {
    format!("You are banned from this server. {reason}").trim_end().into()
}
