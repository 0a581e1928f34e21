//! SmartObjects for Warband: adverts, slots and claims.
