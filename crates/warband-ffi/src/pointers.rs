//! The only place where the caller's pointers are dereferenced. `name` is the parameter's name, for error messages.

#![deny(unsafe_op_in_unsafe_fn)]

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use crate::result::{CallError, CallResult, WbResult};

pub(crate) fn null(name: &str) -> CallError {
    CallError(WbResult::NullArgument, format!("`{name}` is null"))
}

fn check<T>(pointer: *const T, name: &str) -> CallResult {
    if pointer.is_null() {
        return Err(null(name));
    }
    pointer.is_aligned().then_some(()).ok_or_else(|| CallError::invalid(format!("`{name}` is not aligned")))
}

fn check_span(count: usize, stride: usize, name: &str) -> CallResult {
    let fits = count.checked_mul(stride).is_some_and(|bytes| isize::try_from(bytes).is_ok());
    fits.then_some(()).ok_or_else(|| CallError::invalid(format!("`{name}` cannot have {count} items")))
}

pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> CallResult<&'a str> {
    check(pointer, name)?;
    // SAFETY: it is not null, so by the crate's contract it is a text that ends with a zero.
    let text = unsafe { CStr::from_ptr(pointer) };
    text.to_str().map_err(|error| CallError::invalid(format!("`{name}` is not UTF-8: {error}")))
}

pub(crate) unsafe fn optional_text<'a>(pointer: *const c_char, name: &str) -> CallResult<Option<&'a str>> {
    // SAFETY: the contract is the same.
    (!pointer.is_null()).then(|| unsafe { text(pointer, name) }).transpose()
}

/// An array that the caller passed. Every bit pattern must be a valid `T`.
pub(crate) unsafe fn slice<'a, T>(pointer: *const T, count: usize, name: &str) -> CallResult<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check(pointer, name)?;
    check_span(count, size_of::<T>(), name)?;
    // SAFETY: it is aligned, not null and not too long, and by the crate's contract it has `count` items.
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

/// The value behind a pointer that may be null.
pub(crate) unsafe fn optional<T: Copy>(pointer: *const T) -> Option<T> {
    // SAFETY: it is not null, so by the crate's contract it can be read.
    (!pointer.is_null()).then(|| unsafe { pointer.read_unaligned() })
}

/// Copies `count` items that lie `stride` bytes apart into the slice from `destination`, which is called only once the
/// arguments have been checked.
pub(crate) unsafe fn copy_strided<'a, T: Copy, U: 'a>(
    (pointer, count, stride): (*const T, usize, usize),
    destination: impl FnOnce() -> CallResult<&'a mut [U]>,
    convert: impl Fn(T) -> U,
) -> CallResult {
    if count > 0 && pointer.is_null() {
        return Err(null("values"));
    }
    if (1..size_of::<T>()).contains(&stride) {
        return Err(CallError::invalid(format!("`stride` is {stride} bytes, and one value takes {}", size_of::<T>())));
    }
    check_span(count, stride, "values")?;
    let rows = destination()?.iter_mut().take(count).enumerate();
    // SAFETY: by the crate's contract there are `count` items at this stride. They may be in packed structs.
    let read = |offset| convert(unsafe { pointer.byte_add(offset).read_unaligned() });
    if stride == 0 || stride == size_of::<T>() {
        // With a constant stride this compiles to a block copy.
        rows.for_each(|(index, row)| *row = read(index * size_of::<T>()));
    } else {
        rows.for_each(|(index, row)| *row = read(index * stride));
    }
    Ok(())
}

/// An output parameter. Call this before doing the work, so that a null pointer changes nothing.
pub(crate) unsafe fn out<'a, T>(pointer: *mut T, name: &str) -> CallResult<&'a mut MaybeUninit<T>> {
    check(pointer, name)?;
    // SAFETY: it is aligned and not null, and by the crate's contract it can be written.
    Ok(unsafe { &mut *pointer.cast() })
}

/// A value of the library's own that it lent to a callback, and has been handed back.
pub(crate) unsafe fn exclusive<'a, T>(pointer: *mut T, name: &str) -> CallResult<&'a mut T> {
    check(pointer, name)?;
    // SAFETY: it is aligned and not null, and by the crate's contract the callback that borrows it is still running.
    Ok(unsafe { &mut *pointer })
}

/// The value of an enum that was passed as a number, since C may pass any.
pub(crate) fn enum_value<T: Copy>(number: i32, choices: &[T], name: &str) -> CallResult<T> {
    let chosen = usize::try_from(number).ok().and_then(|index| choices.get(index));
    chosen
        .copied()
        .ok_or_else(|| CallError::invalid(format!("`{name}` must be 0 to {}, not {number}", choices.len() - 1)))
}
