//! Rust types that values are read as.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use super::{AssetKind, AssetTypes, Object, Value};
use crate::Result;
use crate::error::ensure;
use crate::schema::{AssetId, Quat, Scalar, Vec2, Vec3, Vec4};

const AS_DESCRIBED: &str = "a value has the kind that its field was described with";

/// A type that a field of an asset can have.
pub trait AssetValue: Sized {
    /// What the field holds. Any type that it names is added to `types`.
    fn kind(types: &mut AssetTypes) -> Result<AssetKind>;

    /// Reads a value of that kind.
    fn from_value(value: Value<'_>) -> Self;
}

/// A type of asset or of nested object. [`asset_types!`](crate::asset_types) implements it.
pub trait AssetData: Sized + 'static {
    /// The full name of its description.
    const NAME: &'static str;
    /// Whether it is an asset, and no nested object.
    const IS_ASSET: bool;

    /// Adds its description, and those of the types that it mentions. Call [`AssetTypes::add`] instead.
    fn describe(types: &mut AssetTypes) -> Result<()>;

    /// Reads an object of this type or of one derived from it.
    fn from_object(object: Object<'_>) -> Self;
}

impl Object<'_> {
    /// Reads a field that a description gave the kind of `T`.
    #[doc(hidden)]
    pub fn read<T: AssetValue>(self, field: &str) -> T {
        T::from_value(self.as_value().step(field.trim_start_matches("r#")).expect(AS_DESCRIBED))
    }
}

/// A reference to an asset that is a `T`. It has been checked, so it never dangles in its own set.
pub struct Ref<T> {
    id: AssetId,
    index: u32,
    target: PhantomData<fn() -> T>,
}

impl<T> Ref<T> {
    /// The asset's `Guid`.
    pub fn id(self) -> AssetId {
        self.id
    }

    /// The asset's place in [`Assets::all`](super::Assets::all) for `T`. Unlike the id, it can change in a reload.
    pub fn index(self) -> usize {
        self.index as usize
    }
}

impl<T> Clone for Ref<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Ref<T> {}

impl<T> PartialEq for Ref<T> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<T> Eq for Ref<T> {}

impl<T> fmt::Debug for Ref<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Ref({})", self.id.0)
    }
}

impl<T: AssetData> AssetValue for Ref<T> {
    fn kind(types: &mut AssetTypes) -> Result<AssetKind> {
        ensure!(T::IS_ASSET, InvalidArgument, "'{}' is a nested object, so a Ref cannot name it", T::NAME);
        types.add::<T>().map(|_| AssetKind::Named(T::NAME.to_owned()))
    }

    fn from_value(value: Value<'_>) -> Self {
        let id = AssetId::from_value(value);
        Self { id, index: value.assets.index_of::<T>(id).expect(AS_DESCRIBED) as u32, target: PhantomData }
    }
}

macro_rules! plain_values {
    ($($type:ty: $kind:expr, $reader:ident, $convert:expr;)*) => {$(
        impl AssetValue for $type {
            fn kind(_: &mut AssetTypes) -> Result<AssetKind> {
                Ok($kind)
            }

            fn from_value(value: Value<'_>) -> Self {
                value.$reader().map($convert).expect(AS_DESCRIBED)
            }
        }
    )*};
}

plain_values! {
    bool: AssetKind::Scalar(Scalar::Bool), as_bool, bool::from;
    i8: AssetKind::Scalar(Scalar::I8), as_integer, |bits| bits as i8;
    u8: AssetKind::Scalar(Scalar::U8), as_integer, |bits| bits as u8;
    i16: AssetKind::Scalar(Scalar::I16), as_integer, |bits| bits as i16;
    u16: AssetKind::Scalar(Scalar::U16), as_integer, |bits| bits as u16;
    i32: AssetKind::Scalar(Scalar::I32), as_integer, |bits| bits as i32;
    u32: AssetKind::Scalar(Scalar::U32), as_integer, |bits| bits as u32;
    i64: AssetKind::Scalar(Scalar::I64), as_integer, i64::from;
    u64: AssetKind::Scalar(Scalar::U64), as_integer, |bits| bits as u64;
    f32: AssetKind::Scalar(Scalar::F32), as_float, |number| number as f32;
    f64: AssetKind::Scalar(Scalar::F64), as_float, f64::from;
    String: AssetKind::Text, as_text, str::to_owned;
    Vec2: AssetKind::Vector(2), as_vector, |[x, y, ..]| Vec2::new(x, y);
    Vec3: AssetKind::Vector(3), as_vector, |[x, y, z, _]| Vec3::new(x, y, z);
    Vec4: AssetKind::Vector(4), as_vector, Vec4::from;
    Quat: AssetKind::Quat, as_vector, Quat::from;
    AssetId: AssetKind::AnyAsset, as_object, Object::id;
}

impl<T: AssetValue> AssetValue for Option<T> {
    fn kind(types: &mut AssetTypes) -> Result<AssetKind> {
        Ok(AssetKind::Optional(Box::new(T::kind(types)?)))
    }

    fn from_value(value: Value<'_>) -> Self {
        (!value.is_null()).then(|| T::from_value(value))
    }
}

impl<T: AssetValue> AssetValue for Vec<T> {
    fn kind(types: &mut AssetTypes) -> Result<AssetKind> {
        Ok(AssetKind::List(Box::new(T::kind(types)?)))
    }

    fn from_value(value: Value<'_>) -> Self {
        value.items().map(T::from_value).collect()
    }
}

impl<T: AssetValue> AssetValue for BTreeMap<String, T> {
    fn kind(types: &mut AssetTypes) -> Result<AssetKind> {
        Ok(AssetKind::Map(Box::new(T::kind(types)?)))
    }

    fn from_value(value: Value<'_>) -> Self {
        value.entries().map(|(key, value)| (key.to_owned(), T::from_value(value))).collect()
    }
}

impl<T: AssetValue> AssetValue for Box<T> {
    fn kind(types: &mut AssetTypes) -> Result<AssetKind> {
        T::kind(types)
    }

    fn from_value(value: Value<'_>) -> Self {
        Self::new(T::from_value(value))
    }
}
