//! The objects that go into a `<command>.json`.

use serde::Serialize;
use serde_json::Value;

/// An object of these keys and values. `serde_json::json!` would build each of the program's
/// hundreds of keys in line.
macro_rules! object {
    ({ $($key:literal: $value:expr),* $(,)? }) => {
        $crate::summary::object_of(&mut [$(($key, $crate::summary::value(&$value))),*])
    };
}
pub(crate) use object;

pub fn object_of(entries: &mut [(&str, Value)]) -> Value {
    entries.iter_mut().map(|(key, value)| (*key, value.take())).collect()
}

pub fn value<T: Serialize + ?Sized>(value: &T) -> Value {
    serde_json::to_value(value).expect("keys are text, and numbers past 64 bits are written as digits")
}

/// The keys of both objects, in order.
pub fn joined(mut object: Value, more: Value) -> Value {
    let Value::Object(more) = more else { unreachable!("results are objects") };
    more.into_iter().for_each(|(key, value)| object[key] = value);
    object
}
