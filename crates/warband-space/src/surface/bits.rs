//! One bit a cell, in lines that can be read 64 cells at a time.

/// Lines of bits. One line before and after them, and 64 places at both ends of each, read as clear.
#[derive(Clone)]
pub(crate) struct BitGrid {
    words: Vec<u64>,
    words_per_line: usize,
}

impl BitGrid {
    pub(crate) fn new(lines: u32, length: u32) -> Self {
        let words_per_line = length as usize / 64 + 3;
        Self { words: vec![0; (lines as usize + 2) * words_per_line], words_per_line }
    }

    #[inline]
    fn locate(&self, line: i32, place: i32) -> (usize, usize) {
        let place = (place + 64) as usize;
        ((line + 1) as usize * self.words_per_line + place / 64, place % 64)
    }

    #[inline]
    pub(crate) fn get(&self, line: i32, place: i32) -> bool {
        let (word, bit) = self.locate(line, place);
        self.words[word] >> bit & 1 == 1
    }

    #[inline]
    pub(crate) fn set(&mut self, line: i32, place: i32, value: bool) {
        let (word, bit) = self.locate(line, place);
        self.words[word] = self.words[word] & !(1 << bit) | u64::from(value) << bit;
    }

    /// The 64 bits from `place` on, the first in the lowest bit.
    #[inline]
    pub(crate) fn window(&self, line: i32, place: i32) -> u64 {
        let (word, bit) = self.locate(line, place);
        ((u128::from(self.words[word + 1]) << 64 | u128::from(self.words[word])) >> bit) as u64
    }
}
