//! The vector types of the built-in components, laid out as in C and C#.
//!
//! They use only IEEE operations, in a fixed order, so results are the same on every platform.

use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};

macro_rules! floats {
    ($(#[$meta:meta])* $name:ident, $count:literal, $($axis:ident)+) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
        #[repr(C)]
        #[allow(missing_docs)]
        pub struct $name { $(pub $axis: f32),+ }

        impl $name {
            /// A value with these parts.
            pub const fn new($($axis: f32),+) -> Self {
                Self { $($axis),+ }
            }
        }

        impl From<[f32; $count]> for $name {
            fn from([$($axis),+]: [f32; $count]) -> Self {
                Self { $($axis),+ }
            }
        }

        impl From<$name> for [f32; $count] {
            fn from(value: $name) -> Self {
                [$(value.$axis),+]
            }
        }
    };
}

macro_rules! vector {
    ($(#[$meta:meta])* $name:ident, $count:literal, $($axis:ident)+) => {
        floats!($(#[$meta])* #[derive(Default)] $name, $count, $($axis)+);

        impl $name {
            /// All zero.
            pub const ZERO: Self = Self { $($axis: 0.0),+ };

            /// The dot product.
            #[inline]
            pub fn dot(self, other: Self) -> f32 {
                0.0 $(+ self.$axis * other.$axis)+
            }

            /// The length.
            #[inline]
            pub fn length(self) -> f32 {
                self.dot(self).sqrt()
            }
        }

        impl Add for $name {
            type Output = Self;
            #[inline]
            fn add(self, other: Self) -> Self {
                Self { $($axis: self.$axis + other.$axis),+ }
            }
        }

        impl Sub for $name {
            type Output = Self;
            #[inline]
            fn sub(self, other: Self) -> Self {
                Self { $($axis: self.$axis - other.$axis),+ }
            }
        }

        impl Mul<f32> for $name {
            type Output = Self;
            #[inline]
            fn mul(self, scale: f32) -> Self {
                Self { $($axis: self.$axis * scale),+ }
            }
        }

        impl Neg for $name {
            type Output = Self;
            #[inline]
            fn neg(self) -> Self {
                Self { $($axis: -self.$axis),+ }
            }
        }

        impl AddAssign for $name {
            #[inline]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl SubAssign for $name {
            #[inline]
            fn sub_assign(&mut self, other: Self) {
                *self = *self - other;
            }
        }
    };
}

vector!(
    /// A vector of two floats.
    Vec2, 2, x y
);
vector!(
    /// A vector of three floats.
    Vec3, 3, x y z
);
vector!(
    /// A vector of four floats.
    Vec4, 4, x y z w
);
floats!(
    /// A rotation, as a unit quaternion.
    Quat, 4, x y z w
);

impl Vec3 {
    /// The cross product.
    #[inline]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }
}

impl Quat {
    /// The opposite rotation, if this one has unit length.
    pub fn inverse(self) -> Self {
        Self::new(-self.x, -self.y, -self.z, self.w)
    }

    /// The rotation that is `share` of the short way to `other`, at unit length. It is the identity if there is none.
    pub fn blend(self, other: Self, share: f32) -> Self {
        let [from, to] = [self, other].map(bytemuck::cast::<_, Vec4>);
        let mixed = from * (1.0 - share) + to * share.copysign(from.dot(to));
        let length = mixed.length();
        if length.is_normal() { bytemuck::cast(mixed * length.recip()) } else { Self::IDENTITY }
    }

    /// A zeroed rotation, which is what a host's `new` or `{}` gives, stands for none.
    #[inline]
    pub(crate) fn or_identity(self) -> Self {
        if self == Self::zeroed() { Self::IDENTITY } else { self }
    }

    /// No rotation.
    pub const IDENTITY: Self = Self::new(0.0, 0.0, 0.0, 1.0);

    /// A rotation by `radians` about `axis`, which must have length 1.
    pub fn from_axis_angle(axis: Vec3, radians: f32) -> Self {
        let (sin, cos) = libm::sincosf(radians * 0.5);
        Self::new(axis.x * sin, axis.y * sin, axis.z * sin, cos)
    }

    fn vector(self) -> Vec3 {
        Vec3::new(self.x, self.y, self.z)
    }
}

impl Default for Quat {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Mul for Quat {
    type Output = Self;

    /// The rotation by `other` and then by `self`.
    #[inline]
    fn mul(self, other: Self) -> Self {
        let (a, b) = (self.vector(), other.vector());
        let vector = b * self.w + a * other.w + a.cross(b);
        Self::new(vector.x, vector.y, vector.z, self.w * other.w - a.dot(b))
    }
}

impl Mul<Vec3> for Quat {
    type Output = Vec3;

    #[inline]
    fn mul(self, point: Vec3) -> Vec3 {
        let twice = self.vector().cross(point) * 2.0;
        point + twice * self.w + self.vector().cross(twice)
    }
}
