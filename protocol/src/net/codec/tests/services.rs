//! A sample of each message about payments, live chains and the World channel.

use crate::*;

pub(super) fn card() -> ServicesCard {
    let chains = vec![ChainCard { id: "XMR".into(), height: 3_500_000, new_blocks: 2 }];
    ServicesCard { sells_credits: true, has_world_chat: false, chains }
}

pub(super) fn client_messages() -> Vec<ClientMessage> {
    let request = |request| ClientMessage::Request(RequestId(1), request);
    vec![
        request(Request::OpenInvoice { package: "small".into(), chain: "XMR".into() }),
        request(Request::CancelInvoice),
        request(Request::LinkKey("npub1".into())),
        request(Request::UnlinkKey),
        ClientMessage::GetCheckout,
        ClientMessage::GetKeyLink,
        ClientMessage::Chat(Channel::World, "hi".into()),
    ]
}

pub(super) fn server_messages() -> Vec<ServerMessage> {
    let amount = CoinAmount { chain: "XMR".into(), amount: "0.01".into() };
    let invoice = InvoiceCard {
        id: 7,
        state: InvoiceState::Processing,
        credits: 110,
        amount: amount.clone(),
        payment: Some(PaymentRequest { address: "8a".into(), code: QrCode::from_fn(3, |x, y| x > y) }),
        seconds_left: 90,
        can_cancel: true,
        status: "s".into(),
    };
    let packages = vec![PackageCard { id: "small".into(), credits: 100, bonus: 10, prices: vec![amount] }];
    vec![
        ServerMessage::Checkout(Box::new(Checkout { packages, invoice: Some(invoice) })),
        ServerMessage::KeyLink(KeyLink::Challenge { note: "n".into(), relays: vec!["r".into()] }),
        ServerMessage::KeyLink(KeyLink::Answered("a".into())),
        ServerMessage::KeyLink(KeyLink::Linked { key: "l".into(), hashtag: "h".into() }),
        ServerMessage::Notice { text: "t".into(), kind: NoticeKind::Block },
    ]
}
