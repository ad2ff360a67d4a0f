//! Element types.

use std::fmt;

/// The broad kinds of element, in the order in which they promote.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Category {
    Bool,
    Integer,
    Float,
    Complex,
}

macro_rules! dtypes {
    ($($variant:ident $short:literal $name:literal $bytes:literal $category:ident,)+) => {
        /// The type of a tensor's elements. It is displayed as annotations spell it: `bf16`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum DType {
            $(#[doc = concat!("`torch.", $name, "`")] $variant,)+
        }

        impl DType {
            pub(crate) const ALL: &[DType] = &[$(DType::$variant),+];

            /// The name in annotations: `f32`.
            pub fn short_name(self) -> &'static str {
                match self { $(DType::$variant => $short,)+ }
            }

            /// The name in the `torch` module: `float32`.
            pub fn torch_name(self) -> &'static str {
                match self { $(DType::$variant => $name,)+ }
            }

            /// The size of one element, in bytes.
            pub fn item_size(self) -> i64 {
                match self { $(DType::$variant => $bytes,)+ }
            }

            pub(crate) fn category(self) -> Category {
                match self { $(DType::$variant => Category::$category,)+ }
            }

            pub(crate) fn from_short_name(name: &str) -> Option<DType> {
                match name { $($short => Some(DType::$variant),)+ _ => None }
            }

            /// Also takes the aliases, such as `long`.
            pub(crate) fn from_torch_name(name: &str) -> Option<DType> {
                Some(match name {
                    $($name => DType::$variant,)+
                    "short" => DType::I16,
                    "int" => DType::I32,
                    "long" => DType::I64,
                    "half" => DType::F16,
                    "float" => DType::F32,
                    "double" => DType::F64,
                    "chalf" => DType::C32,
                    "cfloat" => DType::C64,
                    "cdouble" => DType::C128,
                    _ => return None,
                })
            }
        }
    };
}

dtypes! {
    Bool "b8" "bool" 1 Bool,
    U8 "u8" "uint8" 1 Integer,
    U16 "u16" "uint16" 2 Integer,
    U32 "u32" "uint32" 4 Integer,
    U64 "u64" "uint64" 8 Integer,
    I8 "i8" "int8" 1 Integer,
    I16 "i16" "int16" 2 Integer,
    I32 "i32" "int32" 4 Integer,
    I64 "i64" "int64" 8 Integer,
    F16 "f16" "float16" 2 Float,
    BF16 "bf16" "bfloat16" 2 Float,
    F32 "f32" "float32" 4 Float,
    F64 "f64" "float64" 8 Float,
    C32 "c32" "complex32" 4 Complex,
    BC32 "bc32" "bcomplex32" 4 Complex,
    C64 "c64" "complex64" 8 Complex,
    C128 "c128" "complex128" 16 Complex,
    F8E4M3Fn "f8e4m3fn" "float8_e4m3fn" 1 Float,
    F8E4M3Fnuz "f8e4m3fnuz" "float8_e4m3fnuz" 1 Float,
    F8E5M2 "f8e5m2" "float8_e5m2" 1 Float,
    F8E5M2Fnuz "f8e5m2fnuz" "float8_e5m2fnuz" 1 Float,
    F8E8M0Fnu "f8e8m0fnu" "float8_e8m0fnu" 1 Float,
    F4E2M1FnX2 "f4e2m1fnx2" "float4_e2m1fn_x2" 1 Float,
    Bits1x8 "b1x8" "bits1x8" 1 Integer,
    Bits2x4 "b2x4" "bits2x4" 1 Integer,
    Bits4x2 "b4x2" "bits4x2" 1 Integer,
    Bits8 "b8x1" "bits8" 1 Integer,
    Bits16 "b16x1" "bits16" 2 Integer,
}

/// Each complex dtype beside the dtype of its parts.
const COMPLEX_PARTS: [(DType, DType); 4] = [
    (DType::C32, DType::F16),
    (DType::BC32, DType::BF16),
    (DType::C64, DType::F32),
    (DType::C128, DType::F64),
];

impl DType {
    pub(crate) fn is_float(self) -> bool {
        self.category() == Category::Float
    }

    pub(crate) fn is_complex(self) -> bool {
        self.category() == Category::Complex
    }

    /// Whether this is an integer or `bool`.
    pub(crate) fn is_integral(self) -> bool {
        self.category() <= Category::Integer
    }

    /// The dtype of a complex number's parts. Any other dtype is its own.
    pub(crate) fn real(self) -> DType {
        COMPLEX_PARTS
            .iter()
            .find(|pair| pair.0 == self)
            .map_or(self, |pair| pair.1)
    }

    /// The complex dtype whose parts have this dtype.
    pub(crate) fn complex(self) -> Option<DType> {
        COMPLEX_PARTS
            .iter()
            .find(|pair| pair.1 == self.real())
            .map(|pair| pair.0)
    }

    /// The dtype in which functions such as `exp` compute: integers become PyTorch's default float.
    pub(crate) fn floating(self) -> DType {
        if self.is_integral() { DType::F32 } else { self }
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.short_name())
    }
}
