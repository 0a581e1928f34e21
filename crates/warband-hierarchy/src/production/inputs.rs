//! What expressions can ask about production.

use warband_core::{Type, Value};
use warband_expr::{Accepts, Signature, Vocabulary, Word};
use warband_world::{SystemId, SystemInputs, WorldReader};

use super::Production;
use super::products::CompiledProduct;

const PRICE: u32 = 0;
const PENDING: u32 = 1;
const SHORT: u32 = 2;
const IS_DRY: u32 = 3;
const AWAITS: u32 = 4;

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
    let holds = |index| Signature::attribute(source, index, Type::Bool);
    vocabulary.stock(Word::Input, "production.is_dry", holds(IS_DRY), |signature| {
        signature.param("resource", Accepts::name("claim")).param("stock", Type::Number);
    });
    vocabulary.stock(Word::Input, "production.awaits", holds(AWAITS), |signature| {
        signature.param("order", Accepts::name("order")).param("maker", Accepts::name("tag"));
    });
}

impl SystemInputs for Production {
    fn input(&self, index: u32, args: &[Value], reader: &WorldReader<'_>) -> Value {
        let table = &self.table;
        let economy = || self.economy(args[0].id(), reader.entities);
        let resource = || table.resources.get_index_of(&args[1].name());
        let number = || match index {
            PRICE => Some(table.products.get(&args[0].name())?.recipe.price(resource()?)),
            PENDING => Some(economy()?.pending(table.products.get_index_of(&args[1].name())?) as f32),
            _ => Some(economy()?.accounts[resource()?].short),
        };
        match index {
            IS_DRY => resource().is_some_and(|id| self.is_dry(args[0].id(), id, args[2].number(), reader)).into(),
            AWAITS => {
                let is_meant = |product: &CompiledProduct| {
                    product.choice.is_some()
                        && product.order == args[1].name()
                        && product.recipe.makers == [args[2].name()]
                };
                let mut requests = economy().into_iter().flat_map(|economy| &economy.requests);
                let awaits = requests.any(|it| it.is_awaited() && is_meant(&table.products[it.product]));
                table.products.values().any(is_meant).then_some(awaits).into()
            }
            _ => number().into(),
        }
    }
}
