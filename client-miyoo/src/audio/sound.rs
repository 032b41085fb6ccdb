//! `Sound`: the sound effects that the client's own code plays. The server names all others.

use strum::{AsRefStr, EnumIter};

/// A sound effect. Its file in `assets/sounds/` has the same name in snake case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, AsRefStr, EnumIter)]
#[strum(serialize_all = "snake_case")]
pub enum Sound {
    Aether,
    Ailing,
    Alarm,
    AnimalDown,
    Arrive,
    Bank,
    Barrier,
    Bell,
    Belt,
    BonesWindup,
    BoonOffer,
    BossDie,
    BossRoar,
    BossWindup,
    Build,
    Buy,
    Cage,
    Cannon,
    Cast,
    Chat,
    Clank,
    Clash,
    Claw,
    Cleanse,
    Clicks,
    Coin,
    Compactor,
    CrateOpen,
    CrateShake,
    Crit,
    Defeat,
    Dodge,
    Drop,
    Equip,
    Extract,
    ExtractStart,
    FloorClear,
    Forge,
    Gift,
    Guard,
    Heartbeat,
    Hit,
    Hurt,
    Invite,
    Key,
    LevelUp,
    Mend,
    MenuCancel,
    MenuConfirm,
    MenuDeny,
    MenuMove,
    MenuTab,
    Mission,
    Notice,
    Page,
    Parry,
    Perk,
    Pickup,
    PickupRare,
    Podium,
    Portal,
    Potion,
    Prize,
    Quest,
    Queue,
    Raise,
    Regrow,
    Rummage,
    Shatter,
    Shuffle,
    Slam,
    Smack,
    SmackCharge,
    Smash,
    Splat,
    Step,
    Strings,
    Stuck,
    Sweet,
    Talk,
    Taunt,
    Tick,
    Train,
    Tremor,
    Wail,
    Whistle,
    XpTick,
}

#[cfg(test)]
mod tests {
    use protocol::NoticeKind;
    use strum::IntoEnumIterator;

    use super::*;
    use crate::audio::Clip;

    #[test]
    fn every_sound_has_its_clip() {
        for sound in Sound::iter() {
            assert!(Clip::sound(sound.as_ref()).is_some(), "{sound:?}");
        }
    }

    #[test]
    fn every_notice_but_a_silent_one_has_its_clip() {
        for kind in NoticeKind::iter() {
            assert_eq!(Clip::sound(kind.sound()).is_some(), kind != NoticeKind::Silent, "{kind:?}");
        }
    }
}
