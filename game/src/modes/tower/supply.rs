//! Builds the display cards for the Tower shop's supplies.

use protocol::{CounterPotion, SupplyCard, SupplyKind};

use crate::content::{Supply, SupplyEffect};

impl Supply {
    pub fn card(&self) -> SupplyCard {
        let (kind, blurb) = match self.does {
            SupplyEffect::Heal(max_heal) => {
                (SupplyKind::Orb, format!("Heals the most hurt animal by up to {max_heal} HP."))
            }
            SupplyEffect::Barrier(lasts) => (SupplyKind::Barrier, format!("Halves the foes' blows for {lasts}.")),
            SupplyEffect::Raise(percent) => {
                (SupplyKind::Staff, format!("Raises a fallen animal with {percent}% of its HP."))
            }
            SupplyEffect::Speed { lasts, by, .. } => {
                (SupplyKind::Speed, format!("Cooldowns are {by} shorter for {lasts}."))
            }
            SupplyEffect::Counter(counter) => {
                let power = match counter {
                    CounterPotion::DeepFocus => "You do not blink",
                    CounterPotion::Stealth => "Your attacks make no sound",
                    CounterPotion::MindSight => "You fight with your eyes shut",
                };
                (SupplyKind::Counter(counter), format!("{power}, for the rest of the fight."))
            }
        };
        let Self { id, name, icon, price, .. } = self;
        SupplyCard { id: id.clone(), name: name.clone(), icon: icon.clone(), blurb, kind, price: (*price).into() }
    }
}
