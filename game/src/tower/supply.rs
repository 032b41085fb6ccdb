//! Builds the display cards for the Tower shop's supplies.

use protocol::{Counter, SupplyCard, SupplyKind};

use crate::content::{Remedy, Supply};

impl Supply {
    pub fn card(&self) -> SupplyCard {
        let (kind, blurb) = match self.does {
            Remedy::Heal(most) => (SupplyKind::Orb, format!("Heals the most hurt animal by up to {most} HP.")),
            Remedy::Barrier(lasts) => (SupplyKind::Barrier, format!("Halves the foes' blows for {lasts}.")),
            Remedy::Raise(percent) => (SupplyKind::Staff, format!("Raises a fallen animal with {percent}% of its HP.")),
            Remedy::Speed { lasts, by, .. } => (SupplyKind::Speed, format!("Cooldowns are {by} shorter for {lasts}.")),
            Remedy::Counter(counter) => {
                let power = match counter {
                    Counter::DeepFocus => "You do not blink",
                    Counter::Stealth => "Your attacks make no sound",
                    Counter::MindSight => "You fight with your eyes shut",
                };
                (SupplyKind::Counter(counter), format!("{power}, for the rest of the fight."))
            }
        };
        let Self { id, name, icon, price, .. } = self;
        SupplyCard { id: id.clone(), name: name.clone(), icon: icon.clone(), blurb, kind, price: (*price).into() }
    }
}
