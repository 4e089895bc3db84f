//! The events of `dpp`.

events! {}
