use std::marker::PhantomData;

/// What a game shows the engine each tick. Every `Sync + 'static` type is one; for the rest there is [`Borrowed`].
pub trait World: 'static {
    /// What callbacks are given.
    type View<'w>: Sync;
}

impl<T: Sync + 'static> World for T {
    type View<'w> = T;
}

/// Names a view that holds borrows, such as an ECS query, whatever their lifetime.
///
/// ```
/// # use warband_expr::{Borrowed, Inputs, Lend};
/// struct View<'w> {
///     health: &'w [f32],
/// }
///
/// impl Lend for View<'static> {
///     type View<'w> = View<'w>;
/// }
///
/// Inputs::<Borrowed<View>>::new().column("health", |view| view.health);
/// ```
pub trait Lend: 'static {
    /// The view, borrowing for `'w`.
    type View<'w>: Sync;
}

/// The [`World`] whose view is only borrowed for a tick. It is a name for a type, and is never made.
// Being unsized is what keeps it apart from the worlds that are their own view.
#[expect(dead_code)]
pub struct Borrowed<L>(PhantomData<L>, [()]);

impl<L: Lend> World for Borrowed<L> {
    type View<'w> = L::View<'w>;
}
