//! Declaring asset types in Rust.

/// Declares types of assets, of nested objects and of enums, each with its description.
/// The [`asset`](crate::asset) module has an example.
///
/// | Item | Gives |
/// |---|---|
/// | `asset Name { fields }` | A struct with public fields, and `id`, its `Guid`. Fields refer to it as `Ref<Name>` |
/// | `object Name { fields }` | The same for a nested object. Fields hold it as `Name` or `Box<Name>` |
/// | `object Name: Base { fields }` | A type that can stand for its base. The struct has only its own fields |
/// | `object Name { fields } => Kind { A { fields }, B {} }` | A base with its derived types, as the field `kind`. Their full names are `Name.A` and `Name.B`, so another base can have an `A` too. Any other derived type is `Kind::Host` |
/// | `enum Name { A, B = 5 }` | An enum |
///
/// A field is `name: Type [options] = default`, where the default is JSON and the options are methods of
/// [`AssetField`](crate::asset::AssetField). Its type is any [`AssetValue`](crate::asset::AssetValue). Doc comments go
/// into the JSON Schema.
#[macro_export]
macro_rules! asset_types {
    (@item [$($doc:literal)*] $vis:vis enum $name:ident {
        $($(#[doc = $value_doc:literal])* $value:ident $(= $number:expr)?),* $(,)?
    }) => {
        $(#[doc = $doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        $vis enum $name {
            $($(#[doc = $value_doc])* $value $(= $number)?),*
        }

        impl $crate::asset::AssetValue for $name {
            fn kind(types: &mut $crate::asset::AssetTypes) -> $crate::Result<$crate::asset::AssetKind> {
                let desc = $crate::asset::AssetEnum::new(stringify!($name))
                    $(.value(stringify!($value), Self::$value as i64, concat!($($value_doc),*)))*;
                types.add_enum(desc).map(|_| $crate::asset::AssetKind::Named(stringify!($name).into()))
            }

            fn from_value(value: $crate::asset::Value<'_>) -> Self {
                let found = [$(Self::$value),*].into_iter().find(|&it| value.as_integer() == Some(it as i64));
                found.expect("a load refuses any other value")
            }
        }
    };

    (@item [$($doc:literal)*] $vis:vis $category:ident $name:ident $(: $base:ty)? {
        $($(#[doc = $field_doc:literal])* $field:ident: $type:ty $([$($option:tt)*])? $(= $default:expr)?),* $(,)?
    } $(=> $kinds:ident {
        $($(#[doc = $kind_doc:literal])* $kind:ident {
            $($(#[doc = $own_doc:literal])* $own:ident: $own_type:ty $([$($own_option:tt)*])? $(= $own_default:expr)?),*
            $(,)?
        }),* $(,)?
    })?) => {
        $(#[doc = $doc])*
        #[derive(Debug, Clone, PartialEq)]
        #[non_exhaustive]
        $vis struct $name {
            /// An asset's `Guid`, or the id that a nested object's place gives it.
            pub id: $crate::schema::AssetId,
            $($(#[doc = $field_doc])* pub $field: $type,)*
            $(
                /// Which derived type it is, with that type's fields.
                pub kind: $kinds,
            )?
        }

        $crate::asset_types!(@kinds $vis $($kinds {
            $($(#[doc = $kind_doc])* #[non_exhaustive] $kind { $($(#[doc = $own_doc])* $own: $own_type),* },)*
        })?);
        $crate::asset_types!(@nested $category $name);

        impl $crate::asset::AssetData for $name {
            const NAME: &'static str = stringify!($name);
            const IS_ASSET: bool = $crate::asset_types!(@is_asset $category);

            fn describe(types: &mut $crate::asset::AssetTypes) -> $crate::Result<()> {
                let start = $crate::asset::AssetType::$category;
                let desc = start(Self::NAME).doc(concat!($($doc),*))
                    $(.base(types.add::<$base>().map(|_| <$base as $crate::asset::AssetData>::NAME)?))?
                    $(.field($crate::asset_types!(
                        @field types [$($field_doc)*] $field $type [$($($option)*)?] $($default)?
                    )))*;
                $(
                    let desc = desc.only_base();
                    $(
                        let derived = start(&format!("{}.{}", Self::NAME, stringify!($kind)))
                            .doc(concat!($($kind_doc),*))
                            .base(Self::NAME)
                            $(.field($crate::asset_types!(
                                @field types [$($own_doc)*] $own $own_type [$($($own_option)*)?] $($own_default)?
                            )))*;
                        types.add_type(derived)?;
                    )*
                )?
                types.add_type(desc).map(drop)
            }

            fn from_object(object: $crate::asset::Object<'_>) -> Self {
                Self {
                    id: object.id(),
                    $($field: object.read(stringify!($field)),)*
                    $(kind: match object.type_name().strip_prefix(Self::NAME) {
                        $(Some(concat!(".", stringify!($kind))) => {
                            $kinds::$kind { $($own: object.read(stringify!($own))),* }
                        })*
                        _ => $kinds::Host,
                    },)?
                }
            }
        }
    };

    (@kinds $vis:vis) => {};
    (@kinds $vis:vis $kinds:ident { $($kind:tt)* }) => {
        /// The types that derive from one base.
        #[derive(Debug, Clone, PartialEq)]
        #[non_exhaustive]
        $vis enum $kinds {
            $($kind)*
            /// A type that was declared elsewhere. Its owner finds the object by its id.
            Host,
        }
    };

    (@is_asset asset) => { true };
    (@is_asset object) => { false };

    (@nested asset $name:ident) => {};
    (@nested object $name:ident) => {
        impl $crate::asset::AssetValue for $name {
            fn kind(types: &mut $crate::asset::AssetTypes) -> $crate::Result<$crate::asset::AssetKind> {
                types.add::<Self>().map(|_| $crate::asset::AssetKind::Named(stringify!($name).into()))
            }

            fn from_value(value: $crate::asset::Value<'_>) -> Self {
                $crate::asset::AssetData::from_object(value.as_object().expect("a load refuses any other value"))
            }
        }
    };

    (@field $types:ident [$($doc:literal)*] $name:ident $type:ty
        [$($option:ident $(($($argument:expr),*))?),*] $($default:expr)?
    ) => {
        $crate::asset::AssetField::new(stringify!($name), <$type as $crate::asset::AssetValue>::kind($types)?)
            .doc(concat!($($doc),*))
            $(.$option($($($argument),*)?))*
            $(.default(stringify!($default)))?
    };

    ($(
        $(#[doc = $doc:literal])*
        $vis:vis $category:ident $name:ident $(: $base:ty)? { $($body:tt)* } $(=> $kinds:ident { $($kind:tt)* })?
    )*) => {$(
        $crate::asset_types!(
            @item [$($doc)*] $vis $category $name $(: $base)? { $($body)* } $(=> $kinds { $($kind)* })?
        );
    )*};
}
