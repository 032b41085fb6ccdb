//! The server browser: servers discovered on the LAN, and recently used ones.

use super::connecting::draw_progress;
use super::{Context, Name, Screen, Step};
use crate::button::Button;
use crate::network::{Address, Target};
use crate::scene::Rect;
use crate::ui::colour::{ASH, CORAL, GOLD, LIME, SILVER};
use crate::ui::{List, Painter, Pen, ROW, hints};

const ROWS: usize = 7;

#[derive(Default)]
pub(super) struct Find {
    /// Each server's address, with its name and player count if it has answered discovery.
    servers: Vec<(Address, Option<protocol::Beacon>)>,
    list: List,
}

impl Find {
    pub fn new(context: &mut Context) -> Self {
        context.finder.start();
        let known = context.saves.settings.servers.iter().filter_map(|server| server.address.parse().ok());
        Self { servers: known.map(|address| (address, None)).collect(), ..Self::default() }
    }
}

impl Screen for Find {
    fn name(&self) -> Name {
        Name::Find
    }

    fn update(&mut self, context: &mut Context) -> Step {
        for (address, beacon) in &context.finder.found {
            let address = Address::from(*address);
            if !self.servers.iter().any(|(listed, beacon)| *listed == address && beacon.is_some()) {
                // If the player has moved the cursor, keep it on the same server.
                let chosen = self.servers.get(self.list.cursor).filter(|_| self.list.cursor > 0).map(|it| it.0.clone());
                self.servers.retain(|(listed, _)| *listed != address);
                let place = self.servers.partition_point(|(_, beacon)| beacon.is_some());
                self.servers.insert(place, (address, Some(beacon.clone())));
                self.list.cursor = self.servers.iter().position(|it| Some(&it.0) == chosen.as_ref()).unwrap_or(0);
            }
        }
        self.list.update(&context.pad, self.servers.len(), &mut context.sound);
        self.list.scroll(ROWS);
        if context.pad.pressed(Button::X) && !context.finder.is_searching() {
            context.sound.play("menu_tab");
            *self = Self::new(context);
        } else if let Some((address, _)) = self.servers.get(self.list.cursor).filter(|_| context.confirms()) {
            context.connect(Target::Server(address.clone()));
        }
        Step::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let inside = ui.panel(Rect::centred(24, 560, 410));
        ui.text(inside.middle(), inside.y + 4, Pen::of(GOLD).centred(), "Servers");
        let rows = inside.below(34);
        for (index, (address, beacon)) in self.list.in_view(&self.servers, ROWS) {
            let rest = self.list.line(ui, rows, index, "");
            match beacon {
                Some(beacon) => {
                    ui.labelled(rest.x, rest.y, "icon.server", Pen::PLAIN, &beacon.name);
                    ui.labelled(rest.right(), rest.y, "icon.person", Pen::of(LIME).right(), beacon.players);
                }
                None => {
                    ui.labelled(rest.x, rest.y, "icon.clock", Pen::of(SILVER), address.shortened(30));
                    ui.text(rest.right(), rest.y, Pen::of(ASH).right(), "Recent");
                }
            }
        }
        self.list.draw_scroll_bar(ui, rows, self.servers.len(), ROWS, ROW);
        let (foot, pen) = (rows.below(ROWS as i32 * ROW + 16), Pen::of(SILVER).centred());
        match (&context.finder, self.servers.get(self.list.cursor)) {
            (finder, _) if finder.is_searching() => draw_progress(ui, foot.middle(), foot.y + 24),
            (finder, _) if let Some(trouble) = finder.trouble => {
                let words = format_args!("The network cannot be searched: {trouble}. Check the Wi-Fi.");
                ui.paragraph(foot, Pen::of(CORAL).centred(), words);
            }
            (_, Some((address, Some(_)))) => _ = ui.paragraph(foot.below(22), pen, address),
            (finder, _) if finder.found.is_empty() => {
                ui.paragraph(
                    foot,
                    pen,
                    "Nobody answers on this network. Ask a friend to choose Host for friends, or enter an address.",
                );
            }
            _ => {}
        }
        let join = if self.servers.is_empty() { "" } else { "Join" };
        hints::bar(ui, &[(Button::A, join), (Button::X, "Look again"), (Button::B, "Back")]);
    }
}
