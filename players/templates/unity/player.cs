// Written by vatbake. Once the bake beside this file is imported, and again when
// it changes, this fixes its textures' import settings and makes a prefab.
#if UNITY_EDITOR
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using UnityEditor;
using UnityEngine;
using UnityEngine.Rendering;

static class {{.ID}}
{
    const string Id = "{{.ID}}";
    const int UVSets = 8;
    static readonly string[] Platforms = { "Standalone", "iPhone", "Android", "WebGL" };

#pragma warning disable 649 // JsonUtility assigns these.
    [Serializable] class Box { public float[] min, max; }
    [Serializable] class Clip { public Box bounds; }
    [Serializable] class Stored { public string encoding; public string[] files; }
    [Serializable] class Textures { public Stored position, normal, tangent, bone, age{{if .OfPoints}}, size, color{{end}}; }
    [Serializable] class Manifest { public string kind, mesh; public Clip[] clips; public Textures textures; }
#pragma warning restore 649

    // The path of this script less ".cs", which the bake's other files share.
    static string Stem([CallerFilePath] string script = "")
    {
        string path = Path.GetRelativePath(Directory.GetCurrentDirectory(), Path.GetFullPath(script));
        return Path.ChangeExtension(path, null).Replace('\\', '/');
    }

    static string Beside(string file) => Path.GetDirectoryName(Stem()).Replace('\\', '/') + "/" + file;

    [InitializeOnLoadMethod]
    static void SetUpIfChanged()
    {
        EditorApplication.delayCall += () =>
        {
            AssetImporter prefab = AssetImporter.GetAtPath(Stem() + ".prefab");
            if (!EditorApplication.isPlayingOrWillChangePlaymode && (prefab == null || prefab.userData != Id))
                SetUp();
        };
    }

    [MenuItem("Tools/vatbake/Set up " + Id)]
    public static void SetUp()
    {
        Manifest manifest = JsonUtility.FromJson<Manifest>(File.ReadAllText(Stem() + ".json"));
        Dictionary<string, Texture2D> pages = ImportPages(manifest.textures);
        GameObject model = AssetDatabase.LoadAssetAtPath<GameObject>(Beside(manifest.mesh));
        if (model == null)
        {
            Debug.LogError("vatbake: install glTFast or UnityGLTF to import " + Beside(manifest.mesh));
            return;
        }
        if (PlayerSettings.colorSpace != ColorSpace.Linear)
            Debug.LogWarning("vatbake: in the Gamma color space, Unity may alter the values of an EXR.");

        Bounds bounds = AnimatedBounds(manifest.clips);
        float particleSize = manifest.kind == "particles" ? bounds.size.magnitude / 300 : 0;
        bounds.Expand(particleSize * 2);
        GameObject root = UnityEngine.Object.Instantiate(model);
        int meshes = 0, materials = 0;
        foreach (MeshFilter filter in root.GetComponentsInChildren<MeshFilter>())
        {
            filter.sharedMesh = SaveMesh(filter.sharedMesh, bounds, Stem() + "." + meshes++ + ".asset");
            Renderer renderer = filter.GetComponent<Renderer>();
            renderer.sharedMaterials = renderer.sharedMaterials
                .Select(source => SaveMaterial(source, pages, particleSize, Stem() + "." + materials++ + ".mat"))
                .ToArray();
        }
        PrefabUtility.SaveAsPrefabAsset(root, Stem() + ".prefab");
        UnityEngine.Object.DestroyImmediate(root);
        AssetDatabase.SaveAssets();
        AssetImporter importer = AssetImporter.GetAtPath(Stem() + ".prefab");
        importer.userData = Id;
        importer.SaveAndReimport();
    }

    // Returns each page by the name of its shader property.
    static Dictionary<string, Texture2D> ImportPages(Textures textures)
    {
        var roles = new Dictionary<string, Stored>
        {
            ["position"] = textures.position, ["normal"] = textures.normal, ["tangent"] = textures.tangent,
            ["bone"] = textures.bone, ["age"] = textures.age,{{if .OfPoints}} ["size"] = textures.size, ["color"] = textures.color,{{end}}
        };
        var pages = new Dictionary<string, Texture2D>();
        foreach (var role in roles.Where(entry => entry.Value != null && entry.Value.files != null))
            for (int page = 0; page < role.Value.files.Length; page++)
                pages["_Vat_" + role.Key + page] = ImportPage(Beside(role.Value.files[page]), role.Value.encoding);
        return pages;
    }

    static Texture2D ImportPage(string path, string encoding)
    {
        var importer = (TextureImporter)AssetImporter.GetAtPath(path);
        importer.textureType = TextureImporterType.Default;
        importer.textureShape = TextureImporterShape.Texture2D;
        importer.sRGBTexture = false;
        importer.alphaSource = TextureImporterAlphaSource.FromInput;
        importer.alphaIsTransparency = false;
        importer.npotScale = TextureImporterNPOTScale.None;
        importer.mipmapEnabled = false;
        importer.filterMode = FilterMode.Point;
        importer.wrapMode = TextureWrapMode.Clamp;
        importer.textureCompression = TextureImporterCompression.Uncompressed;
        importer.maxTextureSize = 16384;
        foreach (string platform in Platforms)
        {
            TextureImporterPlatformSettings settings = importer.GetPlatformTextureSettings(platform);
            settings.overridden = true;
            settings.maxTextureSize = importer.maxTextureSize;
            settings.format = encoding == "f32" ? TextureImporterFormat.RGBAFloat
                : encoding == "f16" ? TextureImporterFormat.RGBAHalf
                : TextureImporterFormat.RGBA32;
            importer.SetPlatformTextureSettings(settings);
        }
        importer.SaveAndReimport();
        return AssetDatabase.LoadAssetAtPath<Texture2D>(path);
    }

    static Bounds AnimatedBounds(Clip[] clips)
    {
        Vector3[] corners = clips.SelectMany(clip => new[] { clip.bounds.min, clip.bounds.max })
            .Select(corner => new Vector3(-corner[0], corner[1], corner[2])).ToArray();
        var bounds = new Bounds(corners[0], Vector3.zero);
        foreach (Vector3 corner in corners)
            bounds.Encapsulate(corner);
        return bounds;
    }

    // An imported mesh cannot keep other bounds. The copy is also readable, which
    // exempts its UVs from the Vertex Compression of builds.
    static Mesh SaveMesh(Mesh source, Bounds bounds, string path)
    {
        Mesh mesh = LoadOrCreate(path, () => new Mesh());
        mesh.Clear(false);
        mesh.indexFormat = source.indexFormat;
        mesh.vertices = source.vertices;
        mesh.normals = source.normals;
        mesh.colors = source.colors;
        var uvs = new List<Vector2>();
        for (int set = 0; set < UVSets; set++)
        {
            source.GetUVs(set, uvs);
            mesh.SetUVs(set, uvs);
        }
        mesh.subMeshCount = source.subMeshCount;
        for (int part = 0; part < source.subMeshCount; part++)
            mesh.SetIndices(source.GetIndices(part), source.GetTopology(part), part);
        // glTFast and UnityGLTF mirror tangents differently; these suit both.
        if (source.HasVertexAttribute(VertexAttribute.Tangent))
            mesh.RecalculateTangents();
        mesh.bounds = bounds;
        EditorUtility.SetDirty(mesh);
        return mesh;
    }

    // A material from an earlier run keeps its look, and only gets the new pages.
    static Material SaveMaterial(Material source, Dictionary<string, Texture2D> pages, float particleSize, string path)
    {
        Material material = LoadOrCreate(path, () =>
        {
            var created = new Material(AssetDatabase.LoadAssetAtPath<Shader>(Stem() + ".shader")) { enableInstancing = true };
            if (particleSize > 0)
                created.SetFloat("_ParticleSize", particleSize);
            else if (source != null)
                CopyLook(source, created);
            return created;
        });
        foreach (var page in pages)
            material.SetTexture(page.Key, page.Value);
        EditorUtility.SetDirty(material);
        return material;
    }

    // Both importers name their materials' properties after glTF's.
    static void CopyLook(Material source, Material target)
    {
        if (source.HasProperty("baseColorFactor"))
            target.SetColor("_BaseColor", source.GetColor("baseColorFactor"));
        if (source.HasProperty("baseColorTexture"))
            target.SetTexture("_BaseMap", source.GetTexture("baseColorTexture"));
        if (source.HasProperty("normalTexture"))
            target.SetTexture("_BumpMap", source.GetTexture("normalTexture"));
        if (source.HasProperty("_Cull"))
            target.SetFloat("_Cull", source.GetFloat("_Cull"));
        if (source.IsKeywordEnabled("_ALPHATEST_ON") && source.HasProperty("alphaCutoff"))
        {
            target.SetFloat("_AlphaClip", 1);
            target.SetFloat("_Cutoff", source.GetFloat("alphaCutoff"));
            target.EnableKeyword("_ALPHATEST_ON");
        }
        // With a metallic-roughness map, which this shader lacks, the factors alone mislead.
        if (source.HasProperty("metallicRoughnessTexture") && source.GetTexture("metallicRoughnessTexture") == null)
        {
            target.SetFloat("_Metallic", source.GetFloat("metallicFactor"));
            target.SetFloat("_Smoothness", 1 - source.GetFloat("roughnessFactor"));
        }
    }

    static T LoadOrCreate<T>(string path, Func<T> create) where T : UnityEngine.Object
    {
        T asset = AssetDatabase.LoadAssetAtPath<T>(path);
        if (asset == null)
        {
            asset = create();
            AssetDatabase.CreateAsset(asset, path);
        }
        return asset;
    }
}
#endif
