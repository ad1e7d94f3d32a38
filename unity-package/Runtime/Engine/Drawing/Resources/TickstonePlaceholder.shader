// The pass has no LightMode tag, so the built-in pipeline, URP and HDRP all draw it.
Shader "Tickstone/Placeholder"
{
    Properties
    {
        _Color ("Colour", Color) = (1, 1, 1, 1)
    }

    SubShader
    {
        Tags { "RenderType" = "Opaque" }

        Pass
        {
            CGPROGRAM
            #pragma vertex place
            #pragma fragment paint
            #pragma multi_compile_instancing
            #include "UnityCG.cginc"

            half4 _Color;

            struct Corner
            {
                float4 position : POSITION;
                float3 normal : NORMAL;
                UNITY_VERTEX_INPUT_INSTANCE_ID
            };

            struct Placed
            {
                float4 position : SV_POSITION;
                half light : TEXCOORD0;
            };

            Placed place(Corner corner)
            {
                UNITY_SETUP_INSTANCE_ID(corner);
                Placed placed;
                placed.position = UnityObjectToClipPos(corner.position.xyz);
                placed.light = 0.65 + 0.35 * dot(UnityObjectToWorldNormal(corner.normal), float3(0.3, 0.8, -0.5));
                return placed;
            }

            half4 paint(Placed placed) : SV_Target
            {
                return half4(_Color.rgb * placed.light, 1);
            }
            ENDCG
        }
    }
}
