//! Prints the golden checksums. `--bundles` prints the scenarios instead, as the input of the wasm build.

#[cfg(not(target_family = "wasm"))]
fn main() {
    let bundles = warband_golden::bundles();
    match std::env::args().nth(1).as_deref() {
        None => print!("{}", warband_golden::report(&bundles)),
        Some("--bundles") => print!("{}", serde_json::json!(bundles)),
        Some(other) => panic!("unknown argument `{other}`"),
    }
}

#[cfg(target_family = "wasm")]
fn main() {
    #[expect(unsafe_code, reason = "wasm has no files, and reaches its host only through imports")]
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        /// The next byte of input, or -1.
        safe fn read_byte() -> i32;
        safe fn write_byte(byte: u8);
    }

    let print = |text: &str| text.bytes().for_each(|byte| write_byte(byte));
    std::panic::set_hook(Box::new(move |panic| print(&format!("{panic}\n"))));
    let input: Vec<u8> = std::iter::from_fn(|| read_byte().try_into().ok()).collect();
    print(&warband_golden::report(&serde_json::from_slice::<Vec<_>>(&input).unwrap()));
}
