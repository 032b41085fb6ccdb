//! The server browser: servers discovered on the LAN, and recently used ones.

use super::connecting::draw_loading_dots;
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::net::transport::{Address, ServerTarget};
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::ui::colour::{ASH, CORAL, GOLD, LIME, SILVER};
use crate::ui::{List, Painter, ROW_HEIGHT, TextStyle, button_hints};

const VISIBLE_ROWS: usize = 7;

struct ListedServer {
    address: Address,
    /// The server's name and player count, if it has answered discovery.
    beacon: Option<protocol::Beacon>,
}

#[derive(Default)]
pub(super) struct ServerBrowser {
    servers: Vec<ListedServer>,
    list: List,
}

impl ServerBrowser {
    pub fn new(context: &mut Context) -> Self {
        context.discovery.start();
        let known = context.saves.settings.servers.iter().filter_map(|server| server.address.parse().ok());
        Self { servers: known.map(|address| ListedServer { address, beacon: None }).collect(), ..Self::default() }
    }
}

impl Screen for ServerBrowser {
    fn id(&self) -> ScreenId {
        ScreenId::Find
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        for (address, beacon) in &context.discovery.found {
            let address = Address::from(*address);
            if !self.servers.iter().any(|listed| listed.address == address && listed.beacon.is_some()) {
                // The new entry may shift the others, so keep the cursor on the same server. On the first row it stays
                // where it is.
                let chosen =
                    self.servers.get(self.list.cursor).filter(|_| self.list.cursor > 0).map(|it| it.address.clone());
                self.servers.retain(|listed| listed.address != address);
                let index = self.servers.partition_point(|listed| listed.beacon.is_some());
                self.servers.insert(index, ListedServer { address, beacon: Some(beacon.clone()) });
                self.list.cursor = self.servers.iter().position(|it| Some(&it.address) == chosen.as_ref()).unwrap_or(0);
            }
        }
        self.list.update(&context.input, self.servers.len(), &mut context.sound);
        self.list.scroll(VISIBLE_ROWS);
        if context.input.pressed(Button::X) && !context.discovery.is_searching() {
            context.sound.play(Sound::MenuTab);
            *self = Self::new(context);
        } else if let Some(server) = self.servers.get(self.list.cursor)
            && context.confirms()
        {
            context.session.connect(ServerTarget::Server(server.address.clone()));
        }
        Transition::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let inside = ui.panel(Rect::centred(24, 560, 410));
        ui.text(inside.centre_x(), inside.y + 4, TextStyle::new(GOLD).centred(), "Servers");
        let rows = inside.inset_top(34);
        for (index, ListedServer { address, beacon }) in self.list.visible(&self.servers, VISIBLE_ROWS) {
            let rest = self.list.draw_text_row(ui, rows, index, "");
            match beacon {
                Some(beacon) => {
                    ui.icon_text(rest.x, rest.y, "icon.server", TextStyle::PLAIN, &beacon.name);
                    ui.icon_text(
                        rest.right(),
                        rest.y,
                        "icon.person",
                        TextStyle::new(LIME).right(),
                        beacon.player_count,
                    );
                }
                None => {
                    ui.icon_text(rest.x, rest.y, "icon.clock", TextStyle::new(SILVER), address.shortened(30));
                    ui.text(rest.right(), rest.y, TextStyle::new(ASH).right(), "Recent");
                }
            }
        }
        self.list.draw_scroll_bar(ui, rows, self.servers.len(), VISIBLE_ROWS, ROW_HEIGHT);
        let footer = rows.inset_top(VISIBLE_ROWS as i32 * ROW_HEIGHT + 16);
        let style = TextStyle::new(SILVER).centred();
        match (&context.discovery, self.servers.get(self.list.cursor)) {
            (discovery, _) if discovery.is_searching() => draw_loading_dots(ui, footer.centre_x(), footer.y + 24),
            (discovery, _) if let Some(error) = discovery.error => {
                let text = format_args!("The network cannot be searched: {error}. Check the Wi-Fi.");
                ui.paragraph(footer, TextStyle::new(CORAL).centred(), text);
            }
            (_, Some(ListedServer { address, beacon: Some(_) })) => {
                _ = ui.paragraph(footer.inset_top(22), style, address)
            }
            (discovery, _) if discovery.found.is_empty() => {
                ui.paragraph(
                    footer,
                    style,
                    "Nobody answers on this network. Ask a friend to choose Host for friends, or enter an address.",
                );
            }
            _ => {}
        }
        let join = if self.servers.is_empty() { "" } else { "Join" };
        button_hints::draw_bar(ui, &[(Button::A, join), (Button::X, "Look again"), (Button::B, "Back")]);
    }
}
