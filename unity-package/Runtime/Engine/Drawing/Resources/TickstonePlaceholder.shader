// The first pass has no LightMode tag, so every render pipeline draws it. URP needs the others when it draws depth first.
Shader "Tickstone/Placeholder"
{
    Properties
    {
        _Color ("Colour", Color) = (1, 1, 1, 1)
    }

    CGINCLUDE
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
        half3 normal : TEXCOORD0;
    };

    Placed place(Corner corner)
    {
        UNITY_SETUP_INSTANCE_ID(corner);
        Placed placed;
        placed.position = UnityObjectToClipPos(corner.position.xyz);
        placed.normal = UnityObjectToWorldNormal(corner.normal);
        return placed;
    }

    half4 paint(Placed placed) : SV_Target
    {
        return half4(_Color.rgb * (0.65 + 0.35 * dot(placed.normal, half3(0.3, 0.8, -0.5))), 1);
    }

    half4 paintNormal(Placed placed) : SV_Target
    {
        return half4(normalize(placed.normal), 0);
    }
    ENDCG

    SubShader
    {
        Tags { "RenderType" = "Opaque" }

        Pass
        {
            CGPROGRAM
            #pragma vertex place
            #pragma fragment paint
            #pragma multi_compile_instancing
            ENDCG
        }

        Pass
        {
            Tags { "LightMode" = "DepthOnly" }
            ColorMask 0
            CGPROGRAM
            #pragma vertex place
            #pragma fragment paint
            #pragma multi_compile_instancing
            ENDCG
        }

        Pass
        {
            Tags { "LightMode" = "DepthNormals" }
            CGPROGRAM
            #pragma vertex place
            #pragma fragment paintNormal
            #pragma multi_compile_instancing
            ENDCG
        }
    }
}
