//! What expressions can ask about production.

use warband_core::{Type, Value};
use warband_expr::{Accepts, Signature, Vocabulary, Word};
use warband_world::{SystemId, SystemInputs, WorldReader};

use super::Production;

const PRICE: u32 = 0;
const PENDING: u32 = 1;
const SHORT: u32 = 2;

pub(super) fn declare(vocabulary: &mut Vocabulary) {
    let source = SystemId::Production.source();
    let price = Signature { gives: Some(Type::Number.into()), ..Signature::new(source, PRICE) };
    vocabulary.stock(Word::Input, "production.price", price, |signature| {
        signature.param("product", Accepts::name("product")).param("resource", Accepts::name("resource"));
    });
    for (name, index, of) in [("production.pending", PENDING, "product"), ("production.short", SHORT, "resource")] {
        vocabulary.stock(Word::Input, name, Signature::attribute(source, index, Type::Number), |signature| {
            signature.param(of, Accepts::name(of));
        });
    }
}

impl SystemInputs for Production {
    fn input(&self, index: u32, args: &[Value], reader: &WorldReader<'_>) -> Value {
        let table = &self.table;
        let economy = || self.economies[reader.entities.slot(args[0].id())?].as_deref();
        let resource = || table.resources.get_index_of(&args[1].name());
        let number = || match index {
            PRICE => Some(table.products.get(&args[0].name())?.recipe.price(resource()?)),
            PENDING => Some(economy()?.pending(table.products.get_index_of(&args[1].name())?) as f32),
            _ => Some(economy()?.accounts[resource()?].short),
        };
        number().into()
    }
}
